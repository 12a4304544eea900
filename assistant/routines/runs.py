"""Starting a routine's run, or recording why it did not start."""

from dataclasses import replace
from datetime import datetime, timedelta

from assistant.attention.week import WEEK
from assistant.context import Context
from assistant.domain.background import ROUTINE
from assistant.domain.request import Request
from assistant.domain.wording import show_time
from assistant.ledger.routines import Routine

LATE_AFTER = timedelta(minutes=5)
REVIEW_LEAST_ACTIVITY = 3
"""The owner's requests and ticks in the week."""
REVIEW_STALE_AFTER = timedelta(days=2)

_PATIENCE_WITH_OWNER = timedelta(hours=20)
# Bounds the work after a clock has jumped by years, and still holds a yearly run.
_LOOK_BACK = timedelta(days=400)


def run_due(context: Context, routine: Routine, now: datetime) -> None:
    """Of the runs that were missed, only the latest starts."""
    ledger = context.ledger
    dues = routine.runs_between(max(routine.ran_until, now - _LOOK_BACK), now)
    with ledger.transaction():
        for due in dues[:-1]:
            ledger.routines.record(routine.path, due, now, "skipped: a later one was due too")
        last_run = _start(context, routine, dues[-1], now) if dues else None
        ledger.routines.put(replace(routine, ran_until=now, last_run=last_run or routine.last_run))


def _start(context: Context, routine: Routine, due: datetime, now: datetime) -> str | None:
    ledger, key = context.ledger, f"{routine.path} {due:%Y-%m-%dT%H:%M}"
    if ledger.requests.with_key(ROUTINE, key):  # the clock has been here before
        return None
    if reason := _why_not(context, routine, due, now):
        ledger.routines.record(routine.path, due, now, f"skipped: {reason}")
        return None
    late = now - due > LATE_AFTER
    ledger.routines.record(routine.path, due, now, "fired late" if late else "fired")
    when = show_time(due.astimezone(now.tzinfo), now.date())
    subject = routine.name + (f" (late: it was due {when})" if late else "")
    request = Request(channel=ROUTINE, key=key, text=routine.request, subject=subject, written=now)
    return ledger.requests.add(request, now, thread=routine.path).id


def _why_not(context: Context, routine: Routine, due: datetime, now: datetime) -> str | None:
    last = context.ledger.requests.get(routine.last_run) if routine.last_run else None
    if last and last.is_open:
        # A question that the owner ignores must not stop the routine for good.
        ignored = (
            last.awaits in ("answer", "approval") and now - last.changed > _PATIENCE_WITH_OWNER
        )
        if not ignored:
            return f"{last.id} is still open"
    return _why_no_review(context, due, now) if routine.is_review else None


def _why_no_review(context: Context, due: datetime, now: datetime) -> str | None:
    activity = context.ledger.activity
    if not context.settings.main_models:
        return "no model is set up"
    if now - due > REVIEW_STALE_AFTER:
        return "its week is long past"
    if due - (activity.first_request() or due) < WEEK:
        return "the assistant has not been in use for a week"
    ticks = context.ledger.task_history.ticks_since(due - WEEK)
    if len(activity.exchanges(due - WEEK, due)) + len(ticks) < REVIEW_LEAST_ACTIVITY:
        return "the week was quiet"
    return None
