"""The open tasks of the owner's other notes, as the index has them, private ones included.

SQLite does the choosing, so that the daemon never holds more of them than it shows.
"""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from assistant.base.errors import AssistantError
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.core.context import Context
from assistant.features.search import select
from assistant.features.todos.notes import NewTask
from assistant.vault.links import is_clipping
from assistant.vault.privacy import is_private
from assistant.vault.properties import BrokenProperties, read_properties
from assistant.vault.task_rows import TaskReader, TaskRow, row_of
from assistant.vault.tasks import Task, likeness, task_key

if TYPE_CHECKING:
    from assistant.worker.run import Run

SOON = timedelta(days=7)

Urgency = Literal["soon", "late", "other"]

_TAG = regex(r"(?<!\S)#\S+")
_COLUMNS = ", ".join(["path", *TaskRow._fields])
# This is `day_of` and `urgency_of`. "~" sorts after every date.
_JUDGED = """
    SELECT *, CASE WHEN day < ?1 THEN 'late' WHEN day <= ?2 THEN 'soon' ELSE 'other' END AS urgency
    FROM (SELECT *, coalesce(
        nullif(min(
            iif(due >= ?1, due, '~'), iif(scheduled >= ?1, scheduled, '~'),
            iif(start >= ?1, start, '~')
        ), '~'), due, scheduled, start, '~') AS day FROM tasks)
"""
_ORDERS: dict[Urgency, str] = {
    "soon": "day, priority",
    "late": "day DESC, priority",
    "other": "priority, day",
}


class Located(NamedTuple):
    path: str
    row: TaskRow


class Selection(NamedTuple):
    first: dict[Urgency, list[Located]]
    """The most pressing of each kind. Of the late ones, those are the latest."""
    total: int
    late: int
    today: int


def listed_row(task: Task) -> TaskRow:
    """A task of the list as such a row, so that both can be ranked. Its section is its priority."""
    return row_of(task, None if task.priority == "medium" else task.priority)


def day_of(row: TaskRow, today: date) -> date:
    """The next of its dates, else the one that it has missed, else `date.max`."""
    days = [date.fromisoformat(day) for day in (row.due, row.scheduled, row.start) if day]
    if len(days) < 2:
        return days[0] if days else date.max
    return min((day for day in days if day >= today), default=days[0])


def urgency_of(day: date, today: date) -> Urgency:
    return "late" if day < today else "soon" if day <= today + SOON else "other"


@lru_cache(maxsize=1)  # Today.md is made anew at every step of a request.
def most_pressing(home: Home, today: date, most: int, _version: str) -> Selection:
    days = today.isoformat(), (today + SOON).isoformat()
    sql = (
        f"SELECT {_COLUMNS} FROM ({_JUDGED}) WHERE urgency = ?3 ORDER BY {{}}, path, line LIMIT ?4"
    )
    first = {
        urgency: _located(home, sql.format(order), *days, urgency, most)
        for urgency, order in _ORDERS.items()
    }
    sql = f"SELECT count(*), total(urgency = 'late'), total(day = ?1) FROM ({_JUDGED})"
    [counts] = select(home, sql, *days) or [(0, 0, 0)]
    return Selection(first, *map(int, counts))


def all_tasks(home: Home) -> list[Located]:
    """There may be tens of thousands, so this is for workers."""
    return _located(home, f"SELECT {_COLUMNS} FROM tasks ORDER BY path, line")


def ticked(home: Home, first: date, last: date, most: int) -> list[tuple[str, str, str, int]]:
    """The latest by their done date: each with its path, its words, that date and the total."""
    sql = "SELECT *, count(*) OVER () FROM ticks WHERE day BETWEEN ? AND ? ORDER BY day DESC, path"
    return select(home, f"{sql} LIMIT ?", first.isoformat(), last.isoformat(), most)


def note_with(context: "Context | Run", todo: NewTask) -> str | None:
    """A note of the owner's own in which this to-do is open right now, for the same day.

    Private and foreign notes do not count, since a model may read the answer.
    """
    # LIKE spares reading thousands of rows, but it folds only the case of ASCII letters.
    word = max(re.findall(r"\b[a-z]+\b", todo.title.lower()), key=len, default="")
    sql = (
        "SELECT path, words FROM tasks WHERE words LIKE ?1"
        " AND (?2 IN (due, scheduled, start) OR ?2 IS coalesce(due, scheduled, start))"
    )
    rows = select(context.home, sql, f"%{word}%", todo.due and todo.due.isoformat())
    wanted = task_key(todo.title)
    paths = {path for path, words in rows if wanted in map(task_key, _wordings(words))}
    return next((path for path in sorted(paths) if _holds(context, path, todo)), None)


def _holds(context: "Context | Run", path: str, todo: NewTask) -> bool:
    """Reads the note itself, since the index may be behind."""
    text = context.vault.read_or_empty(path, AssistantError)
    try:
        is_foreign = is_clipping(path, read_properties(text)[0])
    except BrokenProperties:
        return False
    if is_foreign or context.ledger.origins.foreign_maker(path) or is_private(context, path):
        return False
    wanted = likeness(todo.title, todo.due, todo.repeat)
    return any(
        likeness(words, day, task.repeat if todo.repeat else None) == wanted
        for task in TaskReader(context.vault, context.settings).counting(path, text)
        if task.is_open
        for words in _wordings(task.description)
        for day in (task.day, task.scheduled or task.day, task.start or task.day)
    )


def _wordings(words: str) -> set[str]:
    return {words, _TAG.sub("", words)}


def _located(home: Home, sql: str, *parameters: object) -> list[Located]:
    return [Located(path, TaskRow(*row)) for path, *row in select(home, sql, *parameters)]
