"""The to-do note: how a task is written, and the edits to the list.

Each edit touches as few lines as it can, because sync merges by patching. `vault.tasks` reads it.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Literal

from assistant.base.errors import AssistantError, UsageError
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.base.values import Value
from assistant.core.context import Context
from assistant.features.search import TASKS_VERSION, select
from assistant.vault.conventions import PLAIN, Conventions, Style, habitual_filter
from assistant.vault.inert import inert_words
from assistant.vault.lines import (
    indent_of,
    join_lines,
    replace_line,
    splice,
    without_ending,
)
from assistant.vault.recurrence import read_recurrence, tasks_rule
from assistant.vault.task_fields import (
    BOX,
    read_field_date,
    read_tail,
    with_field,
    without_field_marks,
)
from assistant.vault.tasks import (
    GOALS_NOTE,
    Priority,
    Task,
    TodoNote,
    parse_tasks,
    read_todo_note,
    section_priority,
    with_words,
)

_DETAIL_MARK = regex(r"^[-*+•] +(?:\[ \] +)?")
_DATES = ("due", "scheduled", "start")  # The first that a task has is the one its rule counts from.


class NewTask(Value):
    title: str
    priority: Priority = "medium"
    due: date | None = None
    repeat: str | None = None
    """In the Tasks plugin's words, such as "every 2 weeks"."""
    details: tuple[str, ...] = ()
    """Lines that are indented under the task."""


def format_task(
    todo: NewTask,
    *,
    block_id: str,
    goal_link: str | None,
    style: Style,
    global_filter: str = "",
    created: date | None = None,
    card_date: str | None = None,
) -> list[str]:
    """The task's line and its details, without endings. `goal_link` is a `Goal.link`.

    `card_date` is the due date as a board spells it.
    A rule that the plugin would not understand stays in the title, as words.
    """
    try:
        title, repeat = task_words(todo.title), tasks_rule(todo.repeat) if todo.repeat else None
    except UsageError:
        title, repeat = task_words(f"{todo.title} ({todo.repeat})"), None
    line = " ".join(
        filter(None, ["- [ ]", global_filter, title or "Untitled", card_date, goal_link])
    )
    fields = {
        "priority": None if todo.priority == "medium" else todo.priority,
        "repeat": repeat,
        "created": created.isoformat() if created else None,
        "due": todo.due.isoformat() if todo.due and not card_date else None,
    }
    for name, value in fields.items():
        line = with_field(line, name, value, style) if value else line
    details = (
        f"    {' ' * min(indent_of(detail), 8)}- {words}"
        for detail in todo.details
        if (words := task_words(detail_words(detail)))
    )
    return [f"{line} ^{block_id}", *details]


def detail_words(detail: str) -> str:
    """Strips the bullet or empty box that a detail was jotted with, since it gets one of ours."""
    return _DETAIL_MARK.sub("", detail.strip())


def task_words(words: str) -> str:
    """Escapes words for the list. An arrow could close an HTML comment that is open above."""
    return without_field_marks(inert_words(words)).replace("-->", r"--\>")


def detect_style(text: str) -> Style | None:
    """The format that most fields are written in, or None if no task has any."""
    counts = Counter(style for task in parse_tasks(text) for style in task.styles)
    return counts.most_common(1)[0][0] if counts else None


def add_task(text: str, lines: Sequence[str], priority: Priority) -> str:
    """Inserts at the end of the priority's section, which is appended if there is none.

    A subheading ends the section. So does a fence or comment that is never closed, and a board's
    archive or footer. A board with lanes of its own gets no new one.
    """
    note = read_todo_note(text, GOALS_NOTE)
    if part := note.place_for(priority):
        at, opening = _section_end(note, part)
    else:
        above = note.blocks[: note.visible_end()]
        at = above[-1].end if above else 0
        gap = [""] if above and above[-1].kind != "blank" else []
        level = next((block.level for block in above if section_priority(block)), 2)
        opening = [*gap, f"{'#' * level} {priority.capitalize()}", *[""] * bool(note.board)]
    # Without a blank line, the footer would become part of the card.
    closing = [""] if note.board and "".join(note.lines[at : at + 1]).strip() else []
    return splice(text, at, at, [*opening, *lines, *closing])


def add_details(text: str, task: Task, lines: Sequence[str]) -> str:
    """Inserts below the task's children. The lines are indented as for a task at the margin."""
    note = read_todo_note(text, GOALS_NOTE)
    index = note.find(task)
    at = note.end_of(index)
    return splice(text, at, at, [note.margin_of(index) + line for line in lines])


def set_status(
    text: str,
    task: Task,
    status: Literal["done", "cancelled"],
    today: date,
    conventions: Conventions = PLAIN,
) -> str:
    """Ticking a recurring task puts its next occurrence beside it. Cancelling ends the series.

    "🏁 delete" removes the ticked line, unless its children would then fall to another task.
    """
    note = read_todo_note(text, GOALS_NOTE, conventions)
    index = note.find(task)
    task, style = note.tasks[index], _style(text, conventions)
    if task.type == status.upper():
        return text
    lines = [_finished(task, status, today, style, conventions)]
    if status == "done":
        following = [_next_occurrence(task, today, style, conventions)] if task.repeat else []
        deletes = (read_tail(task.raw).value("onCompletion") or "").lower() == "delete"
        if deletes and (following or note.end_of(index) == note.blocks[index].end):
            lines = []
        lines = lines + following if conventions.next_goes_below else following + lines
    if not lines:
        return splice(text, task.line, task.line + 1)
    return splice(replace_line(text, task.line, lines[-1]), task.line, task.line, lines[:-1])


def set_due(text: str, task: Task, due: date | None, conventions: Conventions = PLAIN) -> str:
    """Moves or removes the date that the task has: its due, else scheduled, else start date."""
    task = _current(text, task, conventions)
    name = next(filter(read_tail(task.raw).field, _DATES), "due")
    line = with_field(task.raw, name, due.isoformat() if due else None, _style(text, conventions))
    return replace_line(text, task.line, line)


def set_words(
    text: str,
    task: Task,
    title: str,
    conventions: Conventions = PLAIN,
    goals_note: str = GOALS_NOTE,
) -> str:
    """Rewords the task with `title`, which is made inert here."""
    task = _current(text, task, conventions)
    line = with_words(task.raw, task_words(title), goals_note, conventions)
    return replace_line(text, task.line, line)


def set_sign(text: str, task: Task, priority: Priority, conventions: Conventions = PLAIN) -> str:
    """Changes the priority that the line names, and leaves it where it stands."""
    task = _current(text, task, conventions)
    return replace_line(text, task.line, _signed(task, priority, _style(text, conventions)))


def set_priority(
    text: str, task: Task, priority: Priority, conventions: Conventions = PLAIN
) -> str:
    """Moves the task to that section, and corrects its sign. A card keeps a lane like "Doing"."""
    note = read_todo_note(text, GOALS_NOTE, conventions)
    index = note.find(task)
    task = note.tasks[index]
    if task.priority == priority:
        return text
    line = _signed(task, priority, _style(text, conventions))
    text = replace_line(text, task.line, line)
    if note.board and not any(index in part for part in note.sections().values()):
        return text
    return move_task(text, task._replace(raw=line), priority)


def move_task(text: str, task: Task, priority: Priority) -> str:
    """Moves the task and its children to the end of that section."""
    note = read_todo_note(text, GOALS_NOTE)
    index = note.find(task)
    rest = splice(text, note.tasks[index].line, note.end_of(index))
    return add_task(rest, note.lines_of(index), priority)


def sort_tasks(text: str) -> str:
    """Orders the tasks under each heading by due date, undated last. Other lines stay put."""
    note = read_todo_note(text, GOALS_NOTE)
    lines: list[str] = []
    position = 0
    for part in note.parts():
        slots = list(note.entries(part))
        ordered = sorted(slots, key=lambda entry: entry.task.due or date.max)
        for slot, entry in zip(slots, ordered, strict=True):
            lines += note.lines[position : slot.task.line] + note.lines[entry.task.line : entry.end]
            position = slot.end
    return join_lines(lines + note.lines[position:], like=text)


def take_finished(text: str, conventions: Conventions = PLAIN) -> tuple[str, list[str]]:
    """The note without its done and cancelled tasks, and their lines without endings.

    Children go with their task. A task with an open subtask stays, as do subtasks of an open task.
    A board keeps its own archive.
    """
    note = read_todo_note(text, GOALS_NOTE, conventions)
    taken = {
        number
        for entry in note.entries(range(note.board.end if note.board else len(note.blocks)))
        if all(task.type in ("DONE", "CANCELLED") for task in [entry.task, *entry.subtasks])
        for number in range(entry.task.line, entry.end)
    }
    kept = (line for number, line in enumerate(note.lines) if number not in taken)
    return join_lines(kept, like=text), [without_ending(note.lines[n]) for n in sorted(taken)]


def without_block_id(line: str) -> str:
    return line[: read_tail(line).end]


def _current(text: str, task: Task, conventions: Conventions) -> Task:
    note = read_todo_note(text, GOALS_NOTE, conventions)
    return note.tasks[note.find(task)]


def _style(text: str, conventions: Conventions) -> Style:
    return conventions.style or detect_style(text) or "emoji"


def _signed(task: Task, priority: Priority, style: Style) -> str:
    return with_field(task.raw, "priority", None if priority == "medium" else priority, style)


def _section_end(note: TodoNote, part: range) -> tuple[int, list[str]]:
    """Where a task goes, and the blank line that it needs after anything but a list or heading."""
    if entry := next(note.entries(part[::-1]), None):
        return entry.end, []
    blocks = [note.blocks[index] for index in part]
    last = next(block for block in reversed(blocks) if block.kind not in ("blank", "rule"))
    return last.end, [] if last.kind == "heading" and not note.board else [""]


def _finished(
    task: Task,
    status: Literal["done", "cancelled"],
    today: date,
    style: Style,
    conventions: Conventions,
) -> str:
    """The line ticked or cancelled, with the date if the plugin would write it."""
    done = status == "done"
    line = _with_symbol(
        task.raw, conventions.symbol_after(task.status, "DONE" if done else "CANCELLED")
    )
    is_dated = conventions.sets_done if done else conventions.sets_cancelled
    name, other = ("completion", "cancelled") if done else ("cancelled", "completion")
    line = with_field(line, other, None, style)
    return with_field(line, name, today.isoformat() if is_dated else None, style)


def _with_symbol(line: str, symbol: str) -> str:
    return BOX.sub(lambda box: f"{box[0][:-2]}{symbol}]", line, count=1)


def _next_occurrence(task: Task, today: date, style: Style, conventions: Conventions) -> str:
    """The line that follows a recurring task: its dates moved together, and with no ids."""
    tail = read_tail(task.raw)
    names = list(filter(tail.field, _DATES))
    dropped = ["id", "dependsOn", "cancelled", "completion"]
    if conventions.next_drops_scheduled and "scheduled" in names and len(names) > 1:
        names.remove("scheduled")
        dropped.append("scheduled")
    dates = {name: day for name in names if (day := read_field_date(tail.value(name)))}
    reference = next(iter(dates.values()), today)
    rule = read_recurrence(task.repeat or "")
    following = rule.after(today if rule.when_done else reference) if rule else None
    if not following or len(dates) < len(names):
        raise AssistantError(
            f"The next date for “{task.repeat}” could not be worked out.",
            fix="Tick the task in Obsidian, or correct its rule or its dates.",
        )
    ticked = conventions.symbol_after(task.status, "DONE")
    symbol = conventions.symbol_after(ticked, "TODO", "IN_PROGRESS")
    line = _with_symbol(without_block_id(task.raw), symbol)
    for name, day in dates.items():
        line = with_field(line, name, (following + (day - reference)).isoformat(), style)
    for name in dropped:
        line = with_field(line, name, None, style)
    return with_field(line, "created", str(today) if conventions.sets_created else None, style)


def filter_for_new(context: Context, conventions: Conventions) -> str:
    """Where neither a setting nor the list shows a filter, the other notes may."""
    if conventions.global_filter or not conventions.is_guessed:
        return conventions.global_filter
    return _filter_of_notes(context.home, context.ledger.state.get(TASKS_VERSION))


@lru_cache(maxsize=1)
def _filter_of_notes(home: Home, _version: str) -> str:
    return habitual_filter([raw for (raw,) in select(home, "SELECT raw FROM tasks")], 5)
