"""Remembering each version of the to-do list: its ticks, and the lines that the owner had."""

from collections import Counter
from datetime import datetime

from assistant.context import Context
from assistant.domain.digest import digest
from assistant.vault.tasks import task_key
from assistant.vault.todo_index import task_added
from assistant.vault.todo_list import parse_tasks

_SEEN, _OURS, _TICKED = "todo:seen", "todo:ours", "todo:ticked"


def note_our_write(context: Context, before: str, after: str, now: datetime) -> None:
    observe(context, before, now)
    ledger, goals, version = context.ledger, context.settings.paths.goals, digest(after)
    if added := task_added(before, after):
        new = [added]
        ledger.marks.set(_SEEN, version)  # It has no new tick, so nothing is left to observe.
    else:
        old = {task.raw for task in parse_tasks(before, goals)}
        new = [task for task in parse_tasks(after, goals) if task.raw not in old]
    ledger.task_history.note_ours({task.raw: task.ref for task in new}, now)
    ledger.marks.set(_OURS, version)


def is_our_latest(context: Context, text: str) -> bool:
    return bool(context.ledger.marks.get(_OURS) == digest(text))


def observe(context: Context, text: str | None, now: datetime) -> None:
    """Call with every version that is read. An empty one is a download in progress."""
    ledger = context.ledger
    if not text or ledger.marks.get(_SEEN) == digest(text):
        return
    tasks = parse_tasks(text, context.settings.paths.goals)
    # Counted, because each round of a recurring task leaves one more ticked line.
    ticked = [(digest(task_key(task.description), 8), task) for task in tasks if task.done]
    counts = Counter(key for key, _ in ticked)
    with ledger.transaction():
        if (before := ledger.marks.get(_TICKED)) is not None:
            new = counts - Counter(before)
            words = {key: task.description for key, task in ticked}
            for key in new.elements():
                ledger.task_history.add_tick(words[key], now)
        if not is_our_latest(context, text):
            ledger.task_history.note_owners({task.raw: task.ref for task in tasks}, now)
        ledger.marks.set(_TICKED, {**counts})
        ledger.marks.set(_SEEN, digest(text))
