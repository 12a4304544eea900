"""Deciding what may ring. What does not is held for the digest."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta

from assistant.attention.away import away_until
from assistant.context import Context
from assistant.domain.message import Message
from assistant.domain.wording import shorten, show_count
from assistant.duty import Duty
from assistant.ledger.notices import Notice
from assistant.ledger.spend import day_of

STALE_AFTER = timedelta(hours=24)


class Pings(Duty):
    name = "Pings"
    needs_vault = False

    def __init__(self, context: Context, couriers: Mapping[str, str]) -> None:
        """`couriers` has the name of each channel's courier, the preferred channel first."""
        super().__init__(context)
        self._couriers = couriers

    def tend(self, now: datetime) -> None:
        self._escalate_faults(now)
        self._expire_unsent(now)
        if not (notices := self.ledger.notices.new()):
            return
        with self.ledger.transaction():
            # After a night switched off, the reminders that are late arrive in one message.
            self._ring([notice for notice in notices if notice.kind == "reminder"], now)
            for notice in notices:
                if notice.kind == "urgent" and self._may_ring(notice, now):
                    self._ring([notice], now)
                elif notice.kind != "reminder":
                    self.ledger.notices.settle(notice.key, "held")

    def _escalate_faults(self, now: datetime) -> None:
        for fault in self.ledger.faults.all():
            if fault.is_urgent(now):
                key = f"fault-{fault.key}-{fault.since.timestamp():.0f}"
                self.ledger.notices.add(key, "urgent", fault.text, now)

    def _expire_unsent(self, now: datetime) -> None:
        """A server that comes back must not set off old pings, nor any but reminders at night."""
        for notice in self.ledger.notices.unsent():
            unwelcome = notice.kind != "reminder" and self._is_quiet(now)
            if unwelcome or now - notice.at > STALE_AFTER:
                with self.ledger.transaction():
                    message = self.ledger.messages.get(f"ping-{notice.key}")
                    self.ledger.messages.settle(message.key, "expired", now)
                    text = f"Not delivered in time: {message.text}"
                    self.ledger.notices.for_digest(f"expired-{notice.key}", text, now)

    def _is_quiet(self, now: datetime) -> bool:
        quiet_hours = self.settings.attention.quiet_hours
        return is_within(quiet_hours, now) or away_until(self.ledger, now) is not None

    def _may_ring(self, notice: Notice, now: datetime) -> bool:
        attention = self.settings.attention
        if notice.deadline and notice.deadline > next_at(attention.digest_at, now):
            return False
        today = self.ledger.notices.since(day_of(now)[0])
        rung = sum(n.kind == "urgent" and n.state == "rung" and n.at <= now for n in today)
        return rung < attention.pings_per_day and not self._is_quiet(now)

    def _ring(self, notices: list[Notice], now: datetime) -> None:
        if notices and (channel := self._channel(now)):
            subject = shorten(notices[0].text, 80)
            message = Message(
                key=f"ping-{notices[0].key}",
                channel=channel,
                subject=subject if len(notices) == 1 else show_count(len(notices), "reminder"),
                text="\n".join(notice.text for notice in notices),
                ping=True,
            )
            self.ledger.messages.add(message, now)
        for notice in notices:
            self.ledger.notices.settle(notice.key, "rung")

    def _channel(self, now: datetime) -> str | None:
        """The first whose courier has not been failing for long, or else the very first."""
        down = {fault.key for fault in self.ledger.faults.all() if fault.is_urgent(now)}
        return min(self._couriers, key=lambda each: self._couriers[each] in down, default=None)


def next_at(hour: time, now: datetime) -> datetime:
    today = datetime.combine(now.date(), hour, now.tzinfo)
    return today if today > now else today + timedelta(days=1)


def is_within(span: tuple[time, time] | None, now: datetime) -> bool:
    if span is None:
        return False
    start, end = span
    return start <= now.time() < end if start <= end else not end <= now.time() < start
