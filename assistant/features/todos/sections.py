"""What Today.md and the digest say of the open tasks, on the list and in other notes."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from functools import lru_cache
from heapq import nsmallest
from typing import NamedTuple

from assistant.base.settings import Paths
from assistant.base.text import digest, shorten, show_time
from assistant.core.context import Context
from assistant.core.feature import NoteSection
from assistant.features.attention import DigestSection
from assistant.features.search import TASKS_VERSION
from assistant.features.todos.elsewhere import (
    Located,
    Selection,
    Urgency,
    day_of,
    listed_row,
    most_pressing,
    ticked,
    urgency_of,
)
from assistant.features.todos.goals import find_goal, parse_goals
from assistant.features.todos.history import TaskHistory
from assistant.vault.conventions import Conventions, read_conventions
from assistant.vault.inert import inert_line
from assistant.vault.links import wikilink
from assistant.vault.privacy import PRIVATE_MARK, is_private
from assistant.vault.task_rows import PRIORITIES, TaskRow
from assistant.vault.tasks import parse_tasks
from calendars.clock import as_datetime

_SHOWN = 50
_FEW = 10
"""If not all tasks fit, other notes give this many late ones, and as many that can wait."""
_IN_DIGEST = 14
_WORDS = 300
_LONG_AGO = timedelta(days=90)
_DUE, _MORE_DUE = "due ", "more due"
"""How the digest's keys for tasks begin, and the key of the line that counts the rest."""


class _Entry(NamedTuple):
    row: TaskRow
    day: date
    urgency: Urgency
    path: str = ""
    """Empty for a task on the list."""
    goal_rank: float = float("inf")
    goal_link: str = ""
    is_stale: bool = False
    """It was missed long ago, or many others have been since, so it comes last."""


class _List(NamedTuple):
    """What can be shown of the to-do list, and how many open tasks it has."""

    first: list[_Entry]
    """Those with the best claim to a place."""
    first_due: list[_Entry]
    total: int
    late: int
    due: int
    """Today or earlier."""


def _to_do(context: Context, now: datetime) -> list[str]:
    today, todo = now.date(), wikilink(context.settings.paths.todo)
    listed, others = _on_list(context, today), _in_other_notes(context, today)
    total = listed.total + others.total
    few = _SHOWN if total <= _SHOWN else _FEW
    late = [
        entry._replace(is_stale=n >= _FEW or today - entry.day > _LONG_AGO)
        for n, entry in enumerate(_entries(others.first["late"][:few], today))
    ]
    rest = _entries([*others.first["soon"], *others.first["other"][:few]], today)
    shown = sorted(sorted([*listed.first, *late, *rest], key=_claim)[:_SHOWN], key=_rank)
    if not shown:
        return ["Nothing open."]
    # These have no checkboxes: a tick would be lost, and task queries would count them twice.
    lines = [f"{n}. {_line(context, entry, today)}" for n, entry in enumerate(shown, start=1)]
    late_left = others.late + listed.late - _count_late(shown)
    more = f"{total - len(shown):,} more" + (f", {late_left:,} of them overdue," * bool(late_left))
    where = f"{todo} and your other notes" if others.total else todo
    return [*lines, "", f"{more if total > len(shown) else 'Tick them'} in {where}."]


def _ticked(context: Context, now: datetime) -> list[str]:
    yesterday = as_datetime(now.date() - timedelta(days=1), now.tzinfo)
    lines = [
        f"- {inert_line(words)} · {at.astimezone(now.tzinfo):%a %H:%M}"
        for at, words in TaskHistory(context.ledger).ticks_since(yesterday)
    ]
    others = ticked(context.home, yesterday.date(), now.date(), _SHOWN)
    for path, words, day, _ in others:
        parts = shorten(words, _WORDS), f"{date.fromisoformat(day):%a}", wikilink(path)
        mark = PRIVATE_MARK * is_private(context, path)
        lines.append(f"- {' · '.join(map(inert_line, parts))}{mark}")
    more = others[0][-1] - len(others) if others else 0
    return [*lines, f"- and {more:,} more"] if more else lines


def _due(context: Context, now: datetime) -> dict[str, str]:
    """Today's tasks, then the late ones from the latest on."""
    today = now.date()
    listed, others = _on_list(context, today), _in_other_notes(context, today)
    entries = _entries([*others.first["soon"], *others.first["late"]], today)
    due = _latest_due([*listed.first_due, *entries], today)
    items = {
        f"{_DUE}{each.day} {digest(each.path + each.row.words)}": _digest_line(context, each, today)
        for each in due[:_IN_DIGEST]
    }
    more = listed.due + others.late + others.today - _IN_DIGEST
    return items | ({_MORE_DUE: f"- and {more:,} more"} if more > 0 else {})


def _latest_due(entries: Iterable[_Entry], today: date) -> list[_Entry]:
    due = (entry for entry in entries if entry.day <= today)
    return sorted(due, key=lambda entry: (today - entry.day, entry.row.priority))


def _is_news(key: str, told: set[str]) -> bool:
    """A task that the last digest counted among the rest is no news when it moves up."""
    if key in told or key == _MORE_DUE:
        return False
    days = [each.split()[1] for each in told if each.startswith(_DUE)]
    return _MORE_DUE not in told or key.split()[1] > min(days, default="")


def _in_other_notes(context: Context, today: date) -> Selection:
    return most_pressing(context.home, today, _SHOWN, context.ledger.state.get(TASKS_VERSION))


def _entries(tasks: Iterable[Located], today: date) -> list[_Entry]:
    return [_entry(row, today, path) for path, row in tasks]


def _entry(row: TaskRow, today: date, path: str = "") -> _Entry:
    day = day_of(row, today)
    return _Entry(row, day, urgency_of(day, today), path)


def _on_list(context: Context, today: date) -> _List:
    paths, read = context.settings.paths, context.vault.read_or_empty
    conventions = read_conventions(context.vault, context.settings)
    return _read_list(read(paths.todo), read(paths.goals), today, paths, conventions)


@lru_cache(maxsize=1)  # Today.md is made anew at every step of a request, the list far less often.
def _read_list(
    todo_text: str, goals_text: str, today: date, paths: Paths, conventions: Conventions
) -> _List:
    tasks = [task for task in parse_tasks(todo_text, paths.goals, conventions) if task.is_open]
    goals = parse_goals(goals_text, paths.goals)
    goal_of = {link: find_goal(goals, link) for link in {task.goal for task in tasks}}
    due: list[_Entry] = []

    def entries() -> Iterator[_Entry]:
        """One at a time, since few of a long list are kept."""
        for task in tasks:
            entry = _entry(listed_row(task), today)
            if goal := goal_of[task.goal]:
                entry = entry._replace(goal_rank=goal.rank, goal_link=goal.link)
            if entry.day <= today:
                due.append(entry)
            yield entry

    first = nsmallest(_SHOWN, entries(), key=_claim)
    first_due = _latest_due(due, today)[:_IN_DIGEST]
    return _List(first, first_due, len(tasks), _count_late(due), len(due))


def _rank(entry: _Entry) -> tuple[bool, date, int, date, float]:
    """What is due within a week comes first. A far deadline does not outrank a high priority."""
    pressing = date.max if entry.urgency == "other" else entry.day
    return entry.is_stale, pressing, entry.row.priority, entry.day, entry.goal_rank


def _claim(entry: _Entry) -> tuple[int, object]:
    """Who gets a place if there are too few. No backlog crowds out what is due soon."""
    if entry.urgency == "late":
        return 1, date.max - entry.day
    return 0 if entry.urgency == "soon" else 2, _rank(entry)


def _count_late(entries: Iterable[_Entry]) -> int:
    return sum(entry.urgency == "late" for entry in entries)


def _line(context: Context, entry: _Entry, today: date) -> str:
    is_high = PRIORITIES[entry.row.priority] in ("highest", "high")
    parts = [_words(entry), *_dates(entry, today), "high" * is_high, entry.goal_link, _link(entry)]
    is_marked = bool(entry.path) and is_private(context, entry.path)
    return " · ".join(filter(None, parts)) + PRIVATE_MARK * is_marked


def _digest_line(context: Context, entry: _Entry, today: date) -> str:
    """Mail leaves the vault and may come back to a model, so it names nothing private."""
    if entry.path and is_private(context, entry.path):
        return " · ".join(["- A task in a private note", *_dates(entry, today)])
    return " · ".join(filter(None, [f"- {_words(entry)}", *_dates(entry, today), _link(entry)]))


def _words(entry: _Entry) -> str:
    return inert_line(shorten(entry.row.words, _WORDS) if entry.path else entry.row.words)


def _link(entry: _Entry) -> str:
    """A stranger may have chosen a clipping's name."""
    return entry.path and inert_line(wikilink(entry.path))


def _dates(entry: _Entry, today: date) -> list[str]:
    """The date that ranks it, and its due date if that is another."""
    row, day, shown = entry.row, entry.day, []
    if day != date.max and day.isoformat() != row.due:
        is_start = day.isoformat() != row.scheduled
        verb = ("started" if day < today else "starts") if is_start else "scheduled"
        shown.append(f"**{verb} today**" if day == today else f"{verb} {show_time(day, today)}")
    return [*shown, _show_due(date.fromisoformat(row.due), today)] if row.due else shown


def _show_due(due: date, today: date) -> str:
    if due == today:
        return "**due today**"
    when = show_time(due, today)
    return f"**overdue** since {when}" if due < today else f"due {when}"


TODAY = (
    NoteSection("To do", _to_do, order=40, reads=lambda s: (s.paths.todo, s.paths.goals)),
    NoteSection("Ticked since yesterday", _ticked, order=90),
)
DIGEST = DigestSection("Due", _due, order=40, is_news=_is_news)
