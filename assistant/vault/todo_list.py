"""Edits to the to-do note. Each touches as few lines as it can, because sync merges by patching."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Literal

from assistant.vault.blocks import Block
from assistant.vault.lines import join_lines, replace_line, splice, without_ending
from assistant.vault.task_fields import Style, with_field
from assistant.vault.tasks import GOALS_NOTE, Priority, Task, finished, next_occurrence
from assistant.vault.todo_note import TodoNote, read_todo_note, section_priority


def parse_tasks(text: str, goals_note: str = GOALS_NOTE) -> list[Task]:
    """Every task outside code, comments and properties, subtasks included."""
    return list(read_todo_note(text, goals_note).tasks.values())


def by_ref(tasks: Sequence[Task]) -> dict[str, Task]:
    """Each under the shortest name that tells it from the others."""
    counts = Counter(task.ref for task in tasks)
    return {task.ref if counts[task.ref] == 1 else task.exact_ref: task for task in tasks}


def detect_style(text: str) -> Style | None:
    """The format that most fields are written in, or None if no task has any."""
    counts = Counter(style for task in parse_tasks(text) for style in task.styles)
    return counts.most_common(1)[0][0] if counts else None


def add_task(text: str, lines: Sequence[str], priority: Priority) -> str:
    """Inserts at the end of the priority's section, which is appended if there is none.

    A subheading ends the section. So does a fence or comment that is never closed.
    """
    note = read_todo_note(text, GOALS_NOTE)
    if part := note.sections().get(priority):
        at, gap = _section_end(note, part)
        return splice(text, at, at, [*gap, *lines])
    above = note.blocks[: note.visible_end()]
    at = above[-1].end if above else 0
    gap = [""] if above and above[-1].kind != "blank" else []
    return splice(text, at, at, [*gap, _new_heading(above, priority), *lines])


def add_details(text: str, task: Task, lines: Sequence[str]) -> str:
    """Below the task's other children. The lines are indented as for a task at the margin."""
    note = read_todo_note(text, GOALS_NOTE)
    index = note.find(task)
    at = note.end_of(index)
    return splice(text, at, at, [note.margin_of(index) + line for line in lines])


def set_status(text: str, task: Task, status: Literal["done", "cancelled"], today: date) -> str:
    """Ticking a recurring task puts its next occurrence above it. Cancelling ends the series."""
    task = _current(text, task)
    if task.done if status == "done" else task.status == "-":
        return text
    edited = replace_line(text, task.line, finished(task.raw, status, today, _style(text)))
    if status == "done" and task.repeat:
        return splice(edited, task.line, task.line, [next_occurrence(task, today)])
    return edited


def set_due(text: str, task: Task, due: date | None) -> str:
    task = _current(text, task)
    line = with_field(task.raw, "due", due.isoformat() if due else None, _style(text))
    return replace_line(text, task.line, line)


def set_priority(text: str, task: Task, priority: Priority) -> str:
    """Moves the task to that section, and corrects its sign."""
    task = _current(text, task)
    if task.priority == priority:
        return text
    line = with_field(
        task.raw, "priority", None if priority == "medium" else priority, _style(text)
    )
    return move_task(replace_line(text, task.line, line), task._replace(raw=line), priority)


def move_task(text: str, task: Task, priority: Priority) -> str:
    """With its children, to the end of that section."""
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


def take_finished(text: str) -> tuple[str, list[str]]:
    """The note without its done and cancelled tasks, and their lines without endings.

    Children go with their task. A task with an open subtask stays, as do subtasks of an open task.
    """
    note = read_todo_note(text, GOALS_NOTE)
    taken = {
        number
        for entry in note.entries(range(len(note.blocks)))
        if not any(task.is_open for task in [entry.task, *entry.subtasks])
        for number in range(entry.task.line, entry.end)
    }
    kept = (line for number, line in enumerate(note.lines) if number not in taken)
    return join_lines(kept, like=text), [without_ending(note.lines[n]) for n in sorted(taken)]


def _current(text: str, task: Task) -> Task:
    note = read_todo_note(text, GOALS_NOTE)
    return note.tasks[note.find(task)]


def _style(text: str) -> Style:
    return detect_style(text) or "emoji"


def _section_end(note: TodoNote, part: range) -> tuple[int, list[str]]:
    """Where a task goes, and the blank line that it needs after anything but a list or heading."""
    if entry := next(note.entries(part[::-1]), None):
        return entry.end, []
    blocks = [note.blocks[index] for index in part]
    last = next(block for block in reversed(blocks) if block.kind not in ("blank", "rule"))
    return last.end, [] if last.kind == "heading" else [""]


def _new_heading(blocks: Sequence[Block], priority: Priority) -> str:
    level = next((block.level for block in blocks if section_priority(block)), 2)
    return f"{'#' * level} {priority.capitalize()}"
