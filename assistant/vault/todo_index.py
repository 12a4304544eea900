"""What adding to the to-do list must know of it, kept from one addition to the next.

A pasted list is added task by task, and reading all of the note each time would be quadratic.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate

from assistant.vault.lines import BOM, line_ending
from assistant.vault.task_fields import Style
from assistant.vault.tasks import Likeness, Priority, Task, likeness, read_task
from assistant.vault.todo_list import add_task
from assistant.vault.todo_note import read_todo_note

_TAG = re.compile(r" #[\w/-]+")
_COMMENT_OR_FENCE = re.compile(r"%%|<!--|-->|```|~~~")


class TodoIndex:
    def __init__(self, text: str, goals_note: str) -> None:
        self.text, self.goals_note = text, goals_note
        self.block_ids: set[str | None] = set()
        self.latest: tuple[str, Sequence[str]] | None = None
        """The text before the last addition, and the lines that were added."""
        self._open: dict[Likeness, list[Task]] = {}
        self._styles: Counter[Style] = Counter()
        note = read_todo_note(text, goals_note)
        for task in note.tasks.values():
            self._enter(task)
        offsets = list(accumulate(map(len, note.lines), initial=int(text.startswith(BOM))))
        self._ends: dict[Priority, int] = {}
        """Where in the text a section's next task goes, if it simply follows another."""
        for priority, part in note.sections().items():
            last = next(note.entries(part[::-1]), None)
            if last and not last.task.indent and note.lines[last.end - 1].endswith("\n"):
                self._ends[priority] = offsets[last.end]

    @property
    def style(self) -> Style | None:
        """As `detect_style` has it."""
        return max(self._styles, key=self._styles.__getitem__, default=None)

    def twins(self, wanted: Likeness) -> list[Task]:
        """The open tasks that are the same, tags aside. Their line numbers may be out of date."""
        return self._open.get(wanted, [])

    def add(self, lines: Sequence[str], priority: Priority) -> str:
        """Returns what `add_task` would. The lines are those of `format_task`."""
        at, task = self._ends.get(priority), read_task(lines[0], 0, priority, self.goals_note)
        if at is None or not task or any(map(_COMMENT_OR_FENCE.search, lines)):
            return add_task(self.text, lines, priority)
        new = "".join(line + line_ending(self.text) for line in lines)
        self.latest = self.text, lines
        self.text = "".join([self.text[:at], new, self.text[at:]])
        self._ends = {key: end + len(new) * (end >= at) for key, end in self._ends.items()}
        self._enter(task)
        return self.text

    def _enter(self, task: Task) -> None:
        self.block_ids.add(task.block_id)
        self._styles.update(task.styles)
        if task.is_open:
            for words in {task.description, _TAG.sub("", task.description)}:
                self._open.setdefault(likeness(words, task.due, task.repeat), []).append(task)


_kept: list[TodoIndex] = []


def index_of(text: str, goals_note: str) -> TodoIndex:
    """It is shared and changes as tasks are added, so use it from delivery alone."""
    if not (_kept and _kept[0].text == text and _kept[0].goals_note == goals_note):
        _kept[:] = [TodoIndex(text, goals_note)]
    return _kept[0]


def lines_added(before: str, after: str) -> Sequence[str] | None:
    """Those of the one new task, if `TodoIndex.add` has just made the one text from the other."""
    latest = _kept[0].latest if _kept and _kept[0].text == after else None
    return latest[1] if latest and latest[0] == before else None
