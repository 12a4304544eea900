"""The weekly review: what asks for one, when it is skipped, and the facts of the past week.

A model reads the facts and a clean report holds them, so they hold no foreign or private text.
"""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.base.settings import Settings
from assistant.base.text import shorten, show_time
from assistant.core.context import Context
from assistant.core.feature import provided
from assistant.core.summary import section
from assistant.domain.request import State
from assistant.features.attention import ActivityTable, attention_spent, chart
from assistant.features.routines.notes import RoutineTable
from assistant.features.todos import TaskHistory, find_goal, parse_goals
from assistant.ledger import Ledger
from assistant.ledger.origins import task_items
from assistant.ledger.requests import Record
from assistant.vault.conventions import read_conventions
from assistant.vault.inert import inert_line
from assistant.vault.privacy import is_private
from assistant.vault.store import Vault
from assistant.vault.tasks import Task, parse_tasks, task_key

_WEEK = timedelta(days=7)
_STALE_AFTER = timedelta(days=30)
_TOO_LATE = timedelta(days=2)
_LEAST_ACTIVITY = 3
"""The owner's requests and ticks in the week."""
_LISTED = 15
_ASKS_FOR_REVIEW = regex(
    r"\s*(?:please )?(?:review my week|weekly review|wochenrückblick)(?:[.!\n]|\s*$)", re.IGNORECASE
)


def is_review(ledger: Ledger, record: Record) -> bool:
    routine = None if record.parent else RoutineTable(ledger).at(record.thread)
    return bool((routine and routine.is_review) or _ASKS_FOR_REVIEW.match(record.text))


def remark_in(words: str) -> str:
    """What follows the phrase, as in "Review my week. Reports are too long."."""
    phrase = _ASKS_FOR_REVIEW.match(words)
    return words[phrase.end() :].strip(" \r\n.!") if phrase else ""


def why_no_review(context: Context, due: datetime, now: datetime) -> str | None:
    activity = ActivityTable(context.ledger)
    if now - due > _TOO_LATE:
        return "its week is long past"
    if due - (activity.first_request() or due) < _WEEK:
        return "the assistant has not been in use for a week"
    ticks = TaskHistory(context.ledger).ticks_since(due - _WEEK)
    if len(activity.exchanges(due - _WEEK, due)) + len(ticks) < _LEAST_ACTIVITY:
        return "the week was quiet"
    return None


@frozen
class WeekSection:
    """A feature provides one for a heading at the top of the facts."""

    title: str
    lines: Callable[["Week"], list[str]]


@frozen
class Week:
    settings: Settings
    home: Home
    ledger: Ledger
    now: datetime

    @property
    def start(self) -> datetime:
        return self.now - _WEEK

    def facts(self) -> str:
        """As inert Markdown."""
        paths = self.settings.paths
        conventions = read_conventions(Vault(self.settings.vault), self.settings)
        tasks = parse_tasks(self._read(paths.todo), paths.goals, conventions)
        done, left = self._ticked(tasks), [task for task in tasks if task.is_open]
        lines = [
            *(line for s in provided(WeekSection) for line in section(s.title, s.lines(self))),
            *_listing("Goals", self._goals(done, left)),
            *_listing("Ticked", [self._words(task) for task in done]),
            *_listing("Stale to-dos", self._stale(left)),
            *_listing("Failed requests", self._failures()),
            *section("Money and attention", [chart(attention_spent(self.ledger, self.now))]),
        ]
        return "\n".join(lines).strip()

    def _read(self, path: str) -> str:
        with suppress(AssistantError):  # Status.md names a note that cannot be read.
            if not is_private(self, path):
                return Vault(self.settings.vault).read(path) or ""
        return ""

    def _ticked(self, tasks: list[Task]) -> list[Task]:
        start = self.start
        seen = {task_key(words) for _, words in TaskHistory(self.ledger).ticks_since(start)}
        return [
            t
            for t in tasks
            if t.done
            and (t.done_on > start.date() if t.done_on else task_key(t.description) in seen)
        ]

    def _words(self, task: Task) -> str:
        items = task_items(task.block_id, task_key(task.description))
        if maker := self.ledger.origins.tainted_maker(*items):
            return f"A to-do from request {maker.id}"
        return shorten(task.description, 80)

    def _goals(self, done: list[Task], left: list[Task]) -> list[str]:
        path = self.settings.paths.goals
        if self.ledger.origins.foreign_maker(path):
            return []
        goals = parse_goals(self._read(path), path)
        ticked, waiting = (Counter(find_goal(goals, t.goal) for t in each) for each in (done, left))
        return [f"{goal.title}: {ticked[goal]} ticked, {waiting[goal]} open" for goal in goals]

    def _stale(self, tasks: list[Task]) -> list[str]:
        known, today, stale = TaskHistory(self.ledger).lines(), self.now.date(), []
        for task in tasks:
            age = self.now - known[task.raw].since if task.raw in known else timedelta()
            if task.due and task.due < today:
                stale.append(f"{self._words(task)}: overdue since {show_time(task.due, today)}")
            elif age > _STALE_AFTER and not task.due:
                stale.append(f"{self._words(task)}: untouched for {age.days} days")
        return stale

    def _failures(self) -> list[str]:
        """A request that no worker saw is not quoted, as its words may not be for a model."""
        return [
            f"{r.id}: {shorten(r.text, 80)}{'' if r.tainted else f' · {shorten(r.reason, 160)}'}"
            if any(attempt.round == r.round for attempt in self.ledger.attempts.of(r.id))
            else f"{r.id}: see Status"
            for r in self.ledger.requests.ended_since(self.start, self.now, -1, State.FAILED)
        ]


def _listing(title: str, items: list[str]) -> list[str]:
    return section(title, [f"- {inert_line(item)}" for item in items], _LISTED)
