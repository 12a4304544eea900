"""Reads to-dos in the format of the Tasks plugin.

`Task` is one line, whose fields `task_fields` reads. `TodoNote` is the whole note: its sections,
its tasks, and the lines of each.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import Literal, NamedTuple

from assistant.base.errors import AssistantError
from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.vault.blocks import Block, children_end, read_blocks
from assistant.vault.conventions import PLAIN, USUAL_FILTER, Conventions, StatusType, Style
from assistant.vault.inert import inert_words, readable
from assistant.vault.kanban import entrance, read_board
from assistant.vault.lines import indent_of, split_lines, without_ending
from assistant.vault.properties import properties_end
from assistant.vault.recurrence import read_recurrence, tasks_rule
from assistant.vault.task_fields import (
    BOX,
    CARD_DATE,
    DATE,
    REFERS,
    find_date_in_words,
    read_field_date,
    read_tail,
    with_bare_signs,
    without_field,
)

Priority = Literal["high", "medium", "low"]
Likeness = tuple[str, date | None, str]

GOALS_NOTE = "Goals.md"

_LAST_LINK = regex(r"\[\[([^\[\]#|]*+)([^\[\]]*+)\]\]$")
_SECTION_FOR: dict[str | None, Priority] = {
    "highest": "high",
    "high": "high",
    "low": "low",
    "lowest": "low",
}
_MOST_TASKS = 20_000  # A cache that is shorter than the list never hits.

_SECTION_NAMES: dict[Priority, str] = {
    "high": "high|hoch|hohe",
    "medium": "medium|normal|mittel|mittlere",
    "low": "low|niedrig|niedrige",
}
_FILLER = regex(r"priority|prio|priorität|tasks|aufgaben")
_QUOTED_FENCE = regex(r"[ \t]*+>[ \t>]*+(?:```|~~~)")


class Task(NamedTuple):
    line: int
    priority: Priority
    """It and `line` depend on the task's place. `read_task` needs them to come first."""
    raw: str
    """The line without its ending."""
    description: str
    """As written, with its tags but without filter, fields, date, goal link and block id."""
    status: str
    """The character in the box."""
    due: date | None
    repeat: str | None
    done_on: date | None
    block_id: str | None
    goal: str | None
    """The whole wikilink, which `find_goal` takes."""
    indent: int
    styles: tuple[Style, ...]
    """The format of each of its fields."""
    type: StatusType = "TODO"
    scheduled: date | None = None
    start: date | None = None
    has_priority: bool = False
    """The line itself names one."""
    is_shelved: bool = False
    """It is a card in a board's archive, or in a lane for finished cards."""

    @property
    def day(self) -> date | None:
        """The date that moving it to another day changes."""
        return self.due or self.scheduled or self.start

    @property
    def done(self) -> bool:
        return self.type == "DONE"

    @property
    def is_open(self) -> bool:
        return self.type in ("TODO", "IN_PROGRESS", "ON_HOLD") and not self.is_shelved

    @property
    def ref(self) -> str:
        """Survives a tick, a move and a new date. Without a block id, equal tasks share it."""
        return self.block_id or digest(task_key(self.description), 6)

    @property
    def likeness(self) -> Likeness:
        return likeness(self.description, self.due, self.repeat)

    @property
    def exact_ref(self) -> str:
        """Tells apart tasks that share a `ref` but not their date and repeat."""
        return f"{self.ref}.{digest(repr(self.likeness), 4)}"


class Entry(NamedTuple):
    """A task with all that is indented under it."""

    task: Task
    end: int
    subtasks: list[Task]


class TodoNote:
    def __init__(
        self, text: str, goals_note: str = GOALS_NOTE, conventions: Conventions = PLAIN
    ) -> None:
        self.lines = split_lines(text)
        self.blocks = read_blocks(self.lines)
        self.board = read_board(self.lines, self.blocks)
        self.tasks = dict(self._read_tasks(goals_note, conventions))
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
        task, below = self.tasks[index], self.tasks.get(index + 1)
        # Most tasks stand at the margin, right above the next.
        if below and below.line == task.line + 1 and not below.indent and task.raw[0] in "-*+":
            return [task.raw]
        lines, margin = self.lines[task.line : self.end_of(index)], self.margin_of(index)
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
            and not (self.board and index == self.board.footer)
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

    def place_for(self, priority: Priority) -> range | None:
        """The priority's section, or else a lane of the board's own."""
        lanes = self.board.lanes if self.board else []
        lane = entrance([lane for lane in lanes if not section_priority(lane.heading)])
        return self.sections().get(priority) or (lane.part if lane else None)

    def card_date(self, day: date) -> str | None:
        """The day as this board's cards spell theirs, or None if most have it as a field."""
        dated = [task.raw for task in self.tasks.values() if task.due] if self.board else []
        spellings = [found[0] for raw in dated if (found := CARD_DATE.search(raw))]
        return DATE.sub(str(day), spellings[0]) if 2 * len(spellings) > len(dated) else None

    def entries(self, part: range) -> Iterator[Entry]:
        """The tasks that can be moved: those that are neither nested nor quoted."""
        for index in part:
            task = self.tasks.get(index)
            if task and task.indent < 2 and not task.raw.lstrip().startswith(">"):
                nested = range(index + 1, children_end(self.blocks, index))
                subtasks = [self.tasks[child] for child in nested if child in self.tasks]
                yield Entry(task, self.end_of(index), subtasks)

    def visible_end(self) -> int:
        """The index of the block from which the rest is code, hidden or a board's archive."""
        hiding = (
            index
            for index, block in enumerate(self.blocks)
            if block.kind == "unclosed" and indent_of(block.text) < 2
        )
        end = self.board.end if self.board else len(self.blocks)
        return min(next(hiding, end), end)

    def _read_tasks(self, goals_note: str, conventions: Conventions) -> Iterator[tuple[int, Task]]:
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
                task = read_task(raw, block.start, section, goals_note, conventions)
                if task and task.type != "NON_TASK":
                    is_shelved = self.board and self.board.is_shelved(index)
                    yield index, task._replace(is_shelved=True) if is_shelved else task


def read_todo_note(text: str, goals_note: str, conventions: Conventions = PLAIN) -> TodoNote:
    """One edit looks at the same text several times. The result is shared: do not change it."""
    return _shared_note(text, goals_note, conventions)


_shared_note = lru_cache(maxsize=4)(TodoNote)


def section_priority(block: Block) -> Priority | None:
    """The priority that a heading names, whatever its case, level and decoration."""
    if block.kind != "heading":
        return None
    words = re.findall(r"[^\W\d_]+", block.text.casefold())
    name = " ".join(word for word in words if not _FILLER.fullmatch(word))
    return next((key for key, names in _SECTION_NAMES.items() if re.fullmatch(names, name)), None)


def parse_tasks(
    text: str, goals_note: str = GOALS_NOTE, conventions: Conventions = PLAIN
) -> list[Task]:
    """Every task outside code, comments and properties, subtasks included.

    On the to-do list, a line needs no global filter to be a task.
    """
    return list(read_todo_note(text, goals_note, conventions).tasks.values())


def tasks_in(text: str, conventions: Conventions, goals_note: str = GOALS_NOTE) -> list[Task]:
    """The tasks of any other note, where the global filter decides what is one."""
    tasks = TodoNote(text, goals_note, conventions).tasks.values()
    return [task for task in tasks if conventions.admits(task.raw)]


def read_task(
    raw: str, line: int, section: Priority | None, goals_note: str, conventions: Conventions = PLAIN
) -> Task | None:
    task = _read_task(raw, goals_note, conventions) if "[" in raw else None
    return task and Task(line, section or task.priority, *task[2:])


@lru_cache(maxsize=_MOST_TASKS)
def task_key(description: str) -> str:
    """Equal for two wordings of the same title. A usual filter never counts, known or not."""
    words, _ = _split_goal(description.strip(), GOALS_NOTE)
    words = USUAL_FILTER.sub("", without_field(words, find_date_in_words(words)))
    if not words.replace(" ", "").isalnum():  # Most are, and a long list has thousands.
        words = with_bare_signs(readable(inert_words(html.unescape(readable(words)))))
    words = unicodedata.normalize("NFKC", re.sub(r"\\(?=\W)", "", words)).casefold()
    return " ".join(words.split()).rstrip(".,;:!?… ")


def likeness(title: str, due: date | None, repeat: str | None) -> Likeness:
    """Only the same title, date and repeat make a duplicate. A rule may be worded in many ways."""
    if not due and (written := find_date_in_words(title)):
        due = read_field_date(written.value)
    return task_key(title), due, str(read_recurrence(repeat) or repeat) if repeat else ""


def with_words(line: str, words: str, goals_note: str, conventions: Conventions) -> str:
    """Rewords a task. Its filter, date, goal link, closing tags and fields stay."""
    box, tail = BOX.match(line), read_tail(line)
    assert box
    old, goal = _split_goal(tail.words[box.end() :].strip(), goals_note)
    kept = (word for word in conventions.without_filter(words).split() if word not in tail.tags)
    parts = [" ".join(kept)]
    if (mark := conventions.global_filter) and mark in old and mark not in parts[0]:
        mark = re.findall(rf"{re.escape(mark)}[\w/-]*", old)[0]
        parts.insert(0 if old.startswith(mark) else 1, mark)
    if written := tail.date_in_words:
        date_words = line[written.start : written.end].strip()
        parts[:] = [without_field(part, find_date_in_words(part)) for part in parts]
        # At the end, a link that has no cue could come to follow a word like "from".
        parts.insert(0 if REFERS.search(f"{parts[-1]} ") else len(parts), date_words)
    return " ".join(filter(None, [line[: box.end()], *parts, goal])) + line[len(tail.words) :]


@lru_cache(maxsize=_MOST_TASKS)
def _read_task(raw: str, goals_note: str, conventions: Conventions) -> Task | None:
    box = BOX.match(raw)
    if not box:
        return None
    tail = read_tail(raw)
    words = without_field(tail.words, tail.date_in_words)[box.end() :]
    words, goal = _split_goal(words.strip(), goals_note)
    words = words.replace("\xa0", " ")
    return Task(
        line=0,
        raw=raw,
        description=conventions.without_filter(" ".join([words, *tail.tags]).strip()),
        status=box[1],
        priority=_SECTION_FOR.get(tail.value("priority"), "medium"),
        due=read_field_date(tail.value("due")),
        repeat=tail.value("repeat"),
        done_on=read_field_date(tail.value("completion")),
        block_id=tail.block_id,
        goal=goal,
        indent=indent_of(raw),
        styles=tuple(field.style for field in tail.fields.values()),
        type=conventions.status(box[1]).type,
        scheduled=read_field_date(tail.value("scheduled")),
        start=read_field_date(tail.value("start")),
        has_priority="priority" in tail.fields,
    )


def _split_goal(words: str, goals_note: str) -> tuple[str, str | None]:
    """A bare link to the note is part of the wording, as in "Review [[Goals]]"."""
    link = _LAST_LINK.search(words)
    if link and link[2] and _stem(link[1]) == _stem(goals_note):
        return words[: link.start()].rstrip(), link[0]
    return words, None


def _stem(path: str) -> str:
    return path.rpartition("/")[2].casefold().removesuffix(".md")


def with_readable_repeats(text: str) -> str:
    """Each task repeats in the plugin's words. A rule that has none stays as it is."""
    lines = split_lines(text)
    for task in parse_tasks(text):
        if task.repeat:
            with suppress(AssistantError):
                before, _, after = lines[task.line].rpartition(task.repeat)
                lines[task.line] = before + tasks_rule(task.repeat) + after
    return "".join(lines)
