"""Moving and cancelling events, and snoozing reminders."""

from dataclasses import replace
from datetime import date, timedelta

from assistant.delivery.event_writing import calendar_folder, change_note, create_note
from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.events import ChangeEvent, Snooze
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.ledger import Ledger
from assistant.ledger.events import EventRow
from assistant.schedule.event_changes import changed
from assistant.schedule.event_index import (
    DEFAULT_CALENDAR,
    index_note,
)
from assistant.schedule.event_wording import summary
from assistant.vault.privacy import is_private
from calendars import Event

_SNOOZED = "-snoozed"


class ChangeEventHandler(Handler[ChangeEvent]):
    def apply(self, writer: Writer) -> Receipt:
        if not (row := self._row):
            raise AssistantError("The event is no longer in the calendar.")
        change, zone = self.effect, self.context.settings.zone
        new = change_note(writer, row.path, lambda event: changed(event, change, zone))
        index_note(self.context, row.path, self.now)
        title, details = _title(self.ledger, row.path, new or row.event)
        if change.occurrence and row.event.is_series:
            ending = "cancelled" if change.cancel else f"moved to {self._shown(change.start)}"
            text = f"Only on {self.show(change.occurrence)}: {title}, {ending}"
        else:
            verb = "Cancelled" if not new else "Moved" if change.start else "Changed"
            text = f"{verb}: {summary(new or row.event, title, self.now)}"
        uids = (row.event.uid,) if new and not (new.alarm or new.is_series) else ()
        return Receipt(text=text, details=details, note=row.path, events=uids)

    def describe(self) -> str:
        change, row = self.effect, self._row
        what = f"“{summary(row.event, row.event.title, self.now)}”" if row else "an event"
        what += f", only on {self.show(change.occurrence)}" if change.occurrence else ""
        if change.cancel:
            return f"Cancel {what}"
        fields = {n: vars(change)[n] for n in ("start", "end", "repeat", "title", "location")}
        listed = (f"{name} {self._shown(value)}" for name, value in fields.items() if value)
        return f"Change {what}: {', '.join(listed)}"

    def is_safe_if_tainted(self) -> bool:
        return bool(self._row and self.made_in_this_thread(self._row.path))

    @property
    def _row(self) -> EventRow | None:
        """A cancelled one too, for the repeat after a crash."""
        rows = self.ledger.events.with_uid(self.effect.ref)
        return max(rows, key=lambda row: (not row.gone, row.event.sequence), default=None)

    def _shown(self, value: date | str | None) -> str:
        return self.show(value) if isinstance(value, date) else f"“{value}”"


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
        title, details = _title(self.ledger, path, event)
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


def _title(ledger: Ledger, path: str, event: Event) -> tuple[str, tuple[str, ...]]:
    """A follow-up's model reads a receipt's text, so foreign words go into its details."""
    if ledger.origins.foreign_maker(path):
        return "the reminder" if event.alarm else "the event", (event.title,)
    return event.title, ()
