"""The .ics file in an answer. A feed may take a day to refresh, and this takes one tap."""

from datetime import datetime

import mail
from assistant.apart import apart
from assistant.domain.message import Message
from assistant.ledger import Ledger
from assistant.schedule.feed_writing import render_events
from calendars import Event

Events = tuple[Event, ...]


class CalendarFiles:
    """Writing one takes a process, which also writes those of the next `ahead` answers."""

    def __init__(self, ledger: Ledger, ahead: int) -> None:
        self._ledger, self._ahead = ledger, ahead
        self._ready: dict[Events, bytes] = {}

    def for_answer(self, message: Message, now: datetime) -> tuple[mail.Attachment, ...]:
        if not (events := self._events_in(message)):
            return ()
        if events not in self._ready:
            waiting = self._ledger.messages.pending(message.channel, self._ahead)
            files = [events, *filter(None, map(self._events_in, waiting))]
            self._ready = dict(zip(files, apart(_render, files, now), strict=True))
        return (mail.Attachment("events.ics", "text/calendar", self._ready.pop(events)),)

    def _events_in(self, message: Message) -> Events:
        uids = dict.fromkeys(uid for receipt in message.receipts for uid in receipt.events)
        rows = {row.event.uid: row for uid in uids for row in self._ledger.events.with_uid(uid)}
        return tuple(row.event for row in rows.values() if not row.gone)


def _render(files: list[Events], now: datetime) -> list[bytes]:
    return [render_events("Events", [*events], now) for events in files]
