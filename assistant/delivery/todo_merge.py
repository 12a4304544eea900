"""Merging a conflict copy into the to-do list. Where both changed a task, the list wins.

Sync keeps no common ancestor. What stands in for it is the ledger's memory of each line: who
wrote it, when, and whether it has been in a version that the owner saved.
"""

from collections.abc import Mapping
from datetime import date

from assistant.ledger.task_history import KnownLine
from assistant.vault import todo_list
from assistant.vault.lines import replace_line, without_ending
from assistant.vault.tasks import Task, task_key
from assistant.vault.todo_list import parse_tasks
from assistant.vault.todo_note import TodoNote


def merge(text: str, copy: str, known: Mapping[str, KnownLine], today: date) -> str:
    listed, other = parse_tasks(text), TodoNote(copy)
    in_list, in_copy = {t.raw for t in listed}, {t.raw for t in other.tasks.values()}
    unmatched = [task for task in listed if task.raw not in in_copy]
    news = {
        index: task
        for index, task in other.tasks.items()
        # A line that the owner once had and has no more was changed or deleted by them.
        if task.raw not in in_list and not (task.raw in known and known[task.raw].shared)
    }
    twins = _pair(news, unmatched)
    had = _known_to_owner(listed, known)
    added_until = 0
    for index, task in news.items():
        if twin := twins.get(index):
            text = _merge_twins(text, twin, task, known, today)
        elif task.line >= added_until and not (task.raw in known and task.ref in had):
            added_until = other.end_of(index)
            lines = [without_ending(line) for line in other.lines[task.line : added_until]]
            margin = len(lines[0]) - len(lines[0].lstrip())
            lines = [line[margin:] if not line[:margin].strip() else line for line in lines]
            text = todo_list.add_task(text, lines, task.priority)
    return text


def _pair(news: Mapping[int, Task], unmatched: list[Task]) -> dict[int, Task]:
    """The same task in the list: by block id first, then by its words."""
    twins = {}
    by_id = {task.block_id: task for task in unmatched if task.block_id}
    for index, task in news.items():
        if task.block_id in by_id:
            twins[index] = by_id.pop(task.block_id)
    paired = {twin.line for twin in twins.values()}
    by_words = {task_key(t.description): t for t in reversed(unmatched) if t.line not in paired}
    for index, task in news.items():
        if index not in twins and (twin := by_words.pop(task_key(task.description), None)):
            twins[index] = twin
    return twins


def _merge_twins(
    text: str, twin: Task, other: Task, known: Mapping[str, KnownLine], today: date
) -> str:
    twin = next(task for task in parse_tasks(text) if task.raw == twin.raw)
    ours, theirs = known.get(other.raw), known.get(twin.raw)
    only_copy_changed = theirs and (ours is None or theirs.since < ours.since)
    if only_copy_changed and (other.done or not twin.done):
        return replace_line(text, twin.line, other.raw)
    if other.done and twin.is_open and not twin.repeat:
        return todo_list.set_status(text, twin, "done", other.done_on or today)
    return text


def _known_to_owner(listed: list[Task], known: Mapping[str, KnownLine]) -> set[str]:
    """The tasks that the owner's device must have had. In doubt it had not, and they go back in."""
    added = {}
    for line in sorted(known.values(), key=lambda line: line.since, reverse=True):
        if line.ours:
            added[line.ref] = line.since
    had = {line.ref for line in known.values() if line.shared}
    arrived = [added[task.ref] for task in listed if task.ref in added and task.block_id]
    if reached := max(arrived, default=None):
        # Tasks that were added together may be uploaded apart, but only the latest still are.
        whole = reached < max(added.values())
        had |= {ref for ref, at in added.items() if at < reached or (at == reached and whole)}
    return had
