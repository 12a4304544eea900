"""The facts for a review of the past seven days. They hold no foreign text."""

from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta

from assistant.domain.errors import AssistantError
from assistant.domain.request import State
from assistant.domain.wording import shorten, show_dollars
from assistant.vault.goals import find_goal
from assistant.vault.tasks import Task, task_key
from assistant.vault.todo_list import parse_tasks
from assistant.worker.context.fence import fenced
from assistant.worker.context.standing import read_goals
from assistant.worker.reading import foreign_maker, read_for_model
from assistant.worker.run import Run

STALE_AFTER = timedelta(days=30)

_LISTED = 15


def week_facts(run: Run) -> str:
    ledger, now = run.ledger, run.clock.now()
    start, tasks = now - timedelta(days=7), _tasks(run)
    ticked = {task_key(words) for _, words in ledger.task_history.ticks_since(start)}
    done = [
        task
        for task in tasks
        if task.done
        and (task.done_on >= start.date() if task.done_on else task_key(task.description) in ticked)
    ]
    open_tasks = [task for task in tasks if task.is_open]
    lists = {
        "Goals": _goals(run, done, open_tasks),
        "Ticked": [_words(run, task) for task in done],
        "Stale to-dos": _stale(run, open_tasks, now),
        "Failed requests": _failures(run, start),
    }
    lines = [
        f"{len(ledger.activity.exchanges(start, now))} requests,"
        f" {ledger.activity.pings(start, now)} pings,"
        f" {show_dollars(ledger.spend.between(start, now))} spent, {len(open_tasks)} to-dos open."
    ]
    for title, items in lists.items():
        lines += [f"{title} ({len(items)}):", *(f"- {item}" for item in items[:_LISTED])]
    return fenced("The past seven days", "\n".join(lines))


def _tasks(run: Run) -> list[Task]:
    paths = run.settings.paths
    with suppress(AssistantError):  # private or unreadable
        text = read_for_model(run, paths.todo) or ""
        run.open_notes()
        return parse_tasks(text, paths.goals)
    return []


def _words(run: Run, task: Task) -> str:
    maker = foreign_maker(run, task)
    return f"(a to-do from request {maker.id})" if maker else shorten(task.description, 80)


def _goals(run: Run, done: list[Task], open_tasks: list[Task]) -> list[str]:
    goals = read_goals(run)
    ticked, left = (Counter(find_goal(goals, t.goal) for t in each) for each in (done, open_tasks))
    return [f"{goal.title}: {ticked[goal]} ticked, {left[goal]} open" for goal in goals]


def _stale(run: Run, tasks: list[Task], now: datetime) -> list[str]:
    known, stale = run.ledger.task_history.lines(), []
    for task in tasks:
        age = now - known[task.raw].since if task.raw in known else timedelta()
        if task.due and task.due < now.date():
            stale.append(f"{_words(run, task)}: overdue since {task.due}")
        elif age > STALE_AFTER and not task.due:
            stale.append(f"{_words(run, task)}: untouched for {age.days} days")
    return stale


def _failures(run: Run, start: datetime) -> list[str]:
    """One that no worker saw may hold words that are not meant for a model."""
    return [
        f"{record.id}: {shorten(record.text, 80)} {'' if record.tainted else record.reason[:160]}"
        if run.ledger.attempts.of(record.id)
        else record.id
        for record in run.ledger.requests.ended_since(start, -1, State.FAILED)
    ]
