"""Reads the to-do note: its sections, its tasks, and the lines that belong to each."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from assistant.domain.errors import AssistantError
from assistant.vault.blocks import Block, children_end, read_blocks
from assistant.vault.lines import indent_of, split_lines, without_ending
from assistant.vault.properties import properties_end
from assistant.vault.tasks import GOALS_NOTE, Priority, Task, read_task

_SECTION_NAMES: dict[Priority, str] = {
    "high": "high|hoch|hohe",
    "medium": "medium|normal|mittel|mittlere",
    "low": "low|niedrig|niedrige",
}
_FILLER = re.compile(r"priority|prio|priorität|tasks|aufgaben")
_QUOTED_FENCE = re.compile(r"[ \t]*+>[ \t>]*+(?:```|~~~)")


class Entry(NamedTuple):
    """A task with all that is indented under it."""

    task: Task
    end: int
    subtasks: list[Task]


class TodoNote:
    def __init__(self, text: str, goals_note: str = GOALS_NOTE) -> None:
        self.lines = split_lines(text)
        self.blocks = read_blocks(self.lines)
        self.tasks = dict(self._read_tasks(goals_note))
        """By the index of their block."""

    def find(self, wanted: Task) -> int:
        """The task's block, even if the note has changed since the task was read."""
        same = [index for index, task in self.tasks.items() if task.raw == wanted.raw] or [
            index for index, task in self.tasks.items() if task.ref == wanted.ref
        ]
        if not same:
            raise AssistantError(f"The to-do “{wanted.description}” is no longer on the list.")
        return min(same, key=lambda index: abs(self.tasks[index].line - wanted.line))

    def end_of(self, index: int) -> int:
        """The line after the block's last child."""
        return self.blocks[children_end(self.blocks, index) - 1].end

    def margin_of(self, index: int) -> str:
        raw = self.tasks[index].raw
        return raw[: len(raw) - len(raw.lstrip(" \t>"))]

    def lines_of(self, index: int) -> list[str]:
        """The task and its children, moved to the margin and without endings."""
        lines, margin = (
            self.lines[self.tasks[index].line : self.end_of(index)],
            self.margin_of(index),
        )
        return [without_ending(line).removeprefix(margin) for line in lines]

    def prose(self) -> dict[int, str]:
        """The blocks between the tasks, details included, by index and without line endings."""
        properties = properties_end(self.lines)
        return {
            index: "\n".join(map(without_ending, self.lines[block.start : block.end]))
            for index, block in enumerate(self.blocks)
            if index not in self.tasks
            and block.kind not in ("blank", "unclosed")
            and block.start >= properties
            and not section_priority(block)
        }

    def parts(self) -> Iterator[range]:
        """The blocks from each heading to the next, and those above the first."""
        starts = [n for n, block in enumerate(self.blocks) if block.kind == "heading" or not n]
        return map(range, starts, [*starts[1:], len(self.blocks)])

    def sections(self) -> dict[Priority, range]:
        """The blocks under each priority's first heading, as far as Obsidian shows them."""
        visible = self.visible_end()
        return {
            priority: range(part.start, min(part.stop, visible))
            for part in reversed([*self.parts()])
            if part.start < visible and (priority := section_priority(self.blocks[part.start]))
        }

    def entries(self, part: range) -> Iterator[Entry]:
        """The tasks that can be moved: those that are neither nested nor quoted."""
        for index in part:
            task = self.tasks.get(index)
            if task and task.indent < 2 and not task.raw.lstrip().startswith(">"):
                nested = range(index + 1, children_end(self.blocks, index))
                subtasks = [self.tasks[child] for child in nested if child in self.tasks]
                yield Entry(task, self.end_of(index), subtasks)

    def visible_end(self) -> int:
        """The index of the block from which Obsidian shows the rest as code, or not at all."""
        hiding = (
            index
            for index, block in enumerate(self.blocks)
            if block.kind == "unclosed" and indent_of(block.text) < 2
        )
        return next(hiding, len(self.blocks))

    def _read_tasks(self, goals_note: str) -> Iterator[tuple[int, Task]]:
        section: Priority | None = None
        section_level = 0
        in_quoted_code = False
        for index, block in enumerate(self.blocks):
            if block.kind == "heading":
                if (named := section_priority(block)) or block.level <= section_level:
                    section, section_level = named, block.level if named else 0
            elif _QUOTED_FENCE.match(block.text):
                in_quoted_code = not in_quoted_code
            elif not in_quoted_code or not block.text.lstrip().startswith(">"):
                in_quoted_code = False
                raw = without_ending(self.lines[block.start]) if block.kind == "text" else ""
                if task := read_task(raw, block.start, section, goals_note):
                    yield index, task


@lru_cache(maxsize=4)
def read_todo_note(text: str, goals_note: str) -> TodoNote:
    """One edit looks at the same text several times. The result is shared: do not change it."""
    return TodoNote(text, goals_note)


def section_priority(block: Block) -> Priority | None:
    """The priority that a heading names, whatever its case, level and decoration."""
    if block.kind != "heading":
        return None
    words = re.findall(r"[^\W\d_]+", block.text.casefold())
    name = " ".join(word for word in words if not _FILLER.fullmatch(word))
    return next((key for key, names in _SECTION_NAMES.items() if re.fullmatch(names, name)), None)
