"""Having a reminder ring again."""

from dataclasses import replace
from datetime import datetime, timedelta

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.ledger.events import EventRow
from assistant.schedule.event_index import DEFAULT_CALENDAR, index_note
from assistant.schedule.event_wording import receipt_title
from assistant.schedule.event_writing import calendar_folder, change_note, create_note
from assistant.vault.privacy import is_private
from calendars import Event

_SNOOZED = "-snoozed"


class Snooze(Effect):
    kind: str = "snooze"
    until: datetime
    request: str | None = None
    """The one that set the reminder. None: whichever rang last."""


class SnoozeHandler(Handler[Snooze]):
    """The reminder stays as it is. One further note rings for it, and moves at the next snooze."""

    def apply(self, writer: Writer) -> Receipt:
        row, until = self._rung(), self.effect.until.astimezone(self.now.tzinfo)
        uid = row.event.uid.removesuffix(_SNOOZED) + _SNOOZED
        event = Event(uid, row.event.title, until, alarm=True)
        known = self.ledger.events.find(uid)
        # After a crash, the note that is known may be the one that this very snooze made.
        made = known and self.ledger.journal.find(writer.key, known.path)
        is_earlier = not (made and made.created)
        if known and is_earlier and self.context.vault.signature(path := known.path):
            change_note(writer, path, lambda old: replace(old, start=until, end=None, alarm=True))
        else:
            private = is_private(self.context.settings, row.path) or None
            folder = calendar_folder(writer, DEFAULT_CALENDAR)
            path = create_note(writer, folder, event, writer.key, private=private)
            self.ledger.origins.inherit_taint(row.path, path)
        index_note(self.context, path, self.now, self.record.written - timedelta(seconds=1))
        title, details = receipt_title(self.ledger, path, event)
        return Receipt(text=f"Snoozed: {self.show(until)}, {title}", details=details, note=path)

    def describe(self) -> str:
        return f"Snooze a reminder until {self.show(self.effect.until.astimezone(self.now.tzinfo))}"

    def _rung(self) -> EventRow:
        request, events = self.effect.request, self.ledger.events
        uid = events.last_rung(f"{request}-" if request else "", self.record.written)
        if not uid:
            whose = f" of {request}" if request else ""
            raise AssistantError(f"No reminder{whose} has rung, so there is nothing to snooze.")
        if not (row := events.find(uid)):
            raise AssistantError("The reminder that rang last has been deleted.")
        return row
