"""Firing reminders. This needs neither a model nor the vault."""

from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from assistant.domain.wording import show_time
from assistant.duty import Duty
from assistant.ledger.events import EventRow
from calendars import Event

ALL_DAY_RING = time(9)
LATE_AFTER = timedelta(minutes=5)
_UNBELIEVABLY_LATE = timedelta(days=7)
_MOST_AT_A_TIME = 1000


class Reminders(Duty):
    name = "Reminders"
    needs_vault = False
    _seen = float("inf")
    """The time of the last turn. The clock may also have gone back before the first."""

    def tend(self, now: datetime) -> float | None:
        if now.timestamp() < self._seen:
            self._rewind(now)
        self._seen = now.timestamp()
        if due := self.ledger.events.due_reminders(now, _MOST_AT_A_TIME):
            with self.ledger.transaction():
                for row in due:
                    self._fire(row, now)
        upcoming = self.ledger.events.next_reminder()
        return max((upcoming - now).total_seconds(), 0) if upcoming else None

    def _rewind(self, now: datetime) -> None:
        """A clock that ran ahead and came back must not have used up the reminders between."""
        events = self.ledger.events
        with self.ledger.transaction():
            for uid, due in events.reopen_occurrences(now, _UNBELIEVABLY_LATE).items():
                if row := events.find(uid):
                    since = due - timedelta(seconds=1)
                    ring = next_ring(row.event, since.astimezone(now.tzinfo))
                    events.put(replace(row, reminded_until=since, remind_at=ring))

    def _fire(self, row: EventRow, now: datetime) -> None:
        """Of a series that was missed more than once, only the latest rings."""
        events, uid = self.ledger.events, row.event.uid
        assert row.remind_at
        due, missed = row.remind_at, 0
        while (following := next_ring(row.event, due.astimezone(now.tzinfo))) and following <= now:
            missed += events.record_occurrence(uid, due, now, "skipped: a later one was due too")
            due = following
        late = now - due > LATE_AFTER
        if events.record_occurrence(uid, due, now, "fired late" if late else "fired"):
            when = show_time(due.astimezone(now.tzinfo), now.date())
            earlier = f", and {missed} more before that" if missed else ""
            text = row.event.title + (f" (late: it was due {when}{earlier})" if late else "")
            tainted = self.ledger.origins.foreign_maker(row.path)
            key = f"{uid}-{due:%Y%m%dT%H%M%S}-{now:%Y%m%d}"
            self.ledger.notices.add(
                key, "urgent" if tainted else "reminder", f"Reminder: {text}", now
            )
        events.put(replace(row, reminded_until=due, remind_at=following))


def next_ring(event: Event, after: datetime) -> datetime | None:
    """In UTC. An all-day reminder rings in the morning, in the zone of `after`."""
    if not event.alarm:
        return None
    search_from = after - timedelta(days=1) if event.all_day else after
    rings = (_ring(each.start, after.tzinfo) for each in event.upcoming(search_from, 2))
    return next((ring for ring in rings if ring.timestamp() > after.timestamp()), None)


def _ring(start: date, zone: tzinfo | None) -> datetime:
    moment = start if isinstance(start, datetime) else datetime.combine(start, ALL_DAY_RING, zone)
    return moment.astimezone(UTC)
