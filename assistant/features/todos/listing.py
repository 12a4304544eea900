"""The open tasks as a model sees them: none that is private, and foreign ones only on request."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from itertools import chain
from typing import NamedTuple

from assistant.base.errors import AssistantError
from assistant.base.text import digest, shorten
from assistant.features.search import best_matches, private_among, refresh_index, sieve
from assistant.features.todos.elsewhere import (
    Located,
    all_tasks,
    day_of,
    listed_row,
    urgency_of,
)
from assistant.ledger.origins import task_items
from assistant.vault.conventions import read_conventions
from assistant.vault.task_fields import read_tail
from assistant.vault.task_rows import PRIORITIES, TaskRow
from assistant.vault.tasks import Task, parse_tasks, task_key
from assistant.worker.reading import (
    clean_text,
    foreign_maker,
    is_foreign,
    read_for_model,
    require_public,
)
from assistant.worker.run import Run

_WORDS = 400


class Listed(NamedTuple):
    line: str
    row: TaskRow
    ref: str
    path: str = ""
    """Empty for a task on the list."""
    is_foreign: bool = False
    """Its `line` has the words of a foreign to-do."""


def on_list(run: Run) -> dict[str, Task]:
    """Each open task of the list, under the shortest name that tells it from the others."""
    paths, conventions = run.settings.paths, read_conventions(run.vault, run.settings)
    text = run.vault.read(paths.todo) or ""
    tasks = [task for task in parse_tasks(text, paths.goals, conventions) if task.is_open]
    counts = Counter(task.ref for task in tasks)
    return {task.ref if counts[task.ref] == 1 else task.exact_ref: task for task in tasks}


def in_other_notes(run: Run) -> dict[str, Located]:
    """The public ones, by ref, as they are right now."""
    refresh_index(run.home, run.settings, run.ledger, run.redact)
    tasks = all_tasks(run.home)
    private = private_among(run, {task.path for task in tasks})
    return _by_ref(task for task in tasks if task.path not in private)


def matching(run: Run, containing: str, due_by: date | None, open_foreign: bool) -> list[Listed]:
    """What is due soon, then what is late from the latest on, then the rest by priority."""
    today, wanted = run.clock.now().date(), containing.casefold()
    tasks = [
        *(_from_list(run, ref, task, open_foreign) for ref, task in on_list(run).items()),
        *(_from_note(ref, task) for ref, task in in_other_notes(run).items()),
    ]

    def rank(task: Listed) -> tuple[int, int, int]:
        day, priority = day_of(task.row, today), task.row.priority
        number = day.toordinal()
        ranks = {"soon": (0, number, priority), "late": (1, -number, priority)}
        return ranks.get(urgency_of(day, today), (2, priority, number))

    def is_due(row: TaskRow) -> bool:
        days = filter(None, (row.due, row.scheduled, row.start))
        return not due_by or any(day <= due_by.isoformat() for day in days)

    return sorted((t for t in tasks if wanted in t.line.casefold() and is_due(t.row)), key=rank)


def shown(run: Run, tasks: list[Listed], open_foreign: bool) -> list[str]:
    """Their lines. Showing foreign words taints the run, and a clipping's name is such words."""
    foreign = {path for path in {task.path for task in tasks} if path and _is_foreign(run, path)}
    if open_foreign and (foreign or any(task.is_foreign for task in tasks)):
        run.taint()
    return [
        f"{task.ref}{_dates(task.row)}: (not shown; it stands in a note with foreign text)"
        if task.path in foreign and not open_foreign
        else task.line
        for task in tasks
    ]


def meant(run: Run, words: str) -> list[str]:
    """A to-do from foreign text is found by the owner's request, which is all that it shows."""
    require_public(run, run.settings.paths.todo)
    tasks, likely = on_list(run), sieve(words)
    items = {ref: task_items(t.block_id, task_key(t.description)) for ref, t in tasks.items()}
    tainted = run.ledger.origins.by_tainted_requests(chain(*items.values()))
    makers = {
        ref: foreign_maker(run, task)
        for ref, task in tasks.items()
        if likely.search(task.description) or not tainted.isdisjoint(items[ref])
    }
    texts = {ref: maker.text if maker else tasks[ref].description for ref, maker in makers.items()}
    # The first call does not wait for the index. A line that is out of date is left out below.
    others = _by_ref(task for task in all_tasks(run.home) if likely.search(task.row.words))
    best = best_matches(words, texts | {ref: task.row.words for ref, task in others.items()})
    return [
        _from_list(run, ref, tasks[ref], open_foreign=False).line
        if ref in tasks
        else _from_note(ref, others[ref]).line
        for ref in best or best_matches(words, texts)
        if ref in tasks or others[ref].row.raw in clean_text(run, others[ref].path)
    ]


def _by_ref(tasks: Iterable[Located]) -> dict[str, Located]:
    """A ref names a line by its note and its text, and equal lines by their order."""
    seen, found = Counter[str](), {}
    for task in tasks:
        ref = digest(f"{task.path}\n{task.row.raw}", 10)
        seen[ref] += 1
        found[ref if seen[ref] == 1 else f"{ref}.{seen[ref]}"] = task
    return found


def _is_foreign(run: Run, path: str) -> bool:
    """In doubt, it is."""
    with suppress(AssistantError):
        text = read_for_model(run, path)
        return text is None or is_foreign(run, path, text)
    return True


def _from_list(run: Run, ref: str, task: Task, open_foreign: bool) -> Listed:
    row, maker = listed_row(task), foreign_maker(run, task)
    if maker and not open_foreign:
        hint = f"(not shown; the owner had asked: {shorten(maker.text, 80)})"
        return Listed(f"{ref}{_dates(row)}: {hint}", row, ref)
    return Listed(f"{_head(ref, row, task.repeat)}: {row.words}", row, ref, is_foreign=bool(maker))


def _from_note(ref: str, task: Located) -> Listed:
    path, row = task
    repeat = read_tail(row.raw).value("repeat") if "every" in row.raw.lower() else None
    line = f"{_head(ref, row, repeat)}: {shorten(row.words, _WORDS)} (in [[{path[:-3]}]])"
    return Listed(line, row, ref, path)


def _head(ref: str, row: TaskRow, repeat: str | None) -> str:
    head = f"{ref}, {PRIORITIES[row.priority] or 'medium'}{_dates(row)}"
    return f"{head}, {repeat}" if repeat else head


def _dates(row: TaskRow) -> str:
    days = {"due": row.due, "scheduled": row.scheduled, "start": row.start}
    return "".join(
        f", {name} {date.fromisoformat(day):%a} {day}" for name, day in days.items() if day
    )
