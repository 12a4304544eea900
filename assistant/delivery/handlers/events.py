"""Effects on the calendars."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

import calendars
from assistant.apart import apart
from assistant.delivery.handlers.base import Handler
from assistant.delivery.superseding import is_owners_now, rings_after
from assistant.delivery.writer import Writer
from assistant.domain.digest import digest
from assistant.domain.effects import AddEvent, ImportEvents
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import shorten, show_count
from assistant.schedule.event_index import DEFAULT_CALENDAR, index_note
from assistant.schedule.event_notes import event_note
from assistant.vault.names import note_name
from assistant.vault.properties import set_property
from calendars import CalendarError, Event

if TYPE_CHECKING:
    from calendars.importing import Imported


class AddEventHandler(Handler[AddEvent]):
    def apply(self, writer: Writer) -> Receipt:
        if is_owners_now(self.ledger, self.record.id, self.effect):
            return Receipt(text=f"Left as you changed it: {self.effect.title}")
        event = self._event(f"{writer.key}@vault-assistant")
        calendar = note_name(self.effect.calendar)
        for row in self.ledger.events.around(event.start, event.start):
            same = replace(row.event, uid=event.uid, sequence=0, modified=None) == event
            is_other = row.calendar == calendar and row.event.uid != event.uid
            if same and is_other and self.context.vault.signature(row.path):
                return Receipt(text=f"Already there: {self._summary(event)}", note=row.path)
        path = _create(self, writer, event, calendar, writer.key)
        index_note(self.context, path, self.now, rings_after(self.ledger, self.record))
        kind = "Reminder" if event.alarm else "Event"
        uids = () if event.alarm else (event.uid,)
        return Receipt(text=f"{kind}: {self._summary(event)}", note=path, events=uids)

    def describe(self) -> str:
        effect = self.effect
        return f"Add to the calendar “{effect.calendar}”: {self.show(effect.start)}, {effect.title}"

    def is_safe_if_tainted(self) -> bool:
        """Other calendars may be shared, so only the owner's words can name one."""
        calendar = self.effect.calendar
        named = re.search(rf"(?<!\w){re.escape(calendar)}(?!\w)", self.record.text, re.IGNORECASE)
        return calendar == DEFAULT_CALENDAR or named is not None

    def _event(self, uid: str) -> Event:
        effect = self.effect
        try:
            zone = calendars.zone(effect.zone) if effect.zone else self.context.settings.zone
            return Event(
                uid=uid,
                title=effect.title,
                start=_in_zone(effect.start, zone),
                end=effect.end and _in_zone(effect.end, zone),
                repeat=effect.repeat and calendars.parse_rule(effect.repeat),
                location=effect.location,
                description=effect.details,
                alarm=effect.remind,
            )
        except CalendarError as error:
            raise AssistantError(f"“{effect.title}” was not added. {error}") from None

    def _summary(self, event: Event) -> str:
        if event.repeat:
            upcoming = event.upcoming(self.record.written - timedelta(days=event.all_day), 3)
            dates = ", ".join(self.show(each.start) for each in upcoming)
            return f"{event.title}, {calendars.describe_rule(event.repeat)}. Next: {dates}"
        when = self.show(event.start)
        if isinstance(event.end, datetime) and event.end.toordinal() == event.start.toordinal():
            when += f"–{event.end:%H:%M}"
        elif event.end and event.end != event.start:
            when += f" to {self.show(event.end)}"
        if self.effect.zone not in (None, self.context.settings.timezone):
            when += f" ({self.effect.zone})"
        return f"{when}, {event.title}"


class ImportEventsHandler(Handler[ImportEvents]):
    def apply(self, writer: Writer) -> Receipt:
        files = [
            Path(matter.file)
            for matter in self.ledger.requests.matter(self.record.id)
            if matter.file
            and (matter.media_type == "text/calendar" or matter.name.lower().endswith(".ics"))
        ]
        if not files:
            raise AssistantError(
                "No .ics file came with it.", fix="Attach one, or write “event: …”."
            )
        try:
            events, cancelled, problems = apart(_read, files, self.context.settings.zone)
        except CalendarError as error:
            raise AssistantError(f"The calendar file cannot be read. {error}") from None
        changed = [event for event in events if self._put(event, writer)]
        dropped = sum(self._cancel(uid, writer) for uid in cancelled)
        left_out = f"Left out: {' '.join(problems[:5])}" if problems else ""
        if not (events or dropped):
            raise AssistantError(f"The calendar file holds no event to add. {left_out}")
        listed = "; ".join(f"{self._when(e)}, {shorten(e.title, 60)}" for e in changed[:3])
        parts = [
            changed and f"{show_count(len(changed), 'event')} added or updated: {listed}",
            len(events) > len(changed) and f"{len(events) - len(changed)} already in the calendar",
            dropped and f"{dropped} cancelled",
            left_out,
        ]
        return Receipt(text=". ".join(part for part in parts if isinstance(part, str) and part))

    def describe(self) -> str:
        return f"Import the attached events into the calendar “{self.effect.calendar}”"

    def _when(self, event: Event) -> str:
        start = event.start
        return self.show(
            start.astimezone(self.now.tzinfo) if isinstance(start, datetime) else start
        )

    def _put(self, event: Event, writer: Writer) -> bool:
        """Only a version that we have not had before replaces the note, and the owner's edits."""
        uid = _imported_uid(event.uid)
        sequence, version = event.sequence, digest(repr(replace(event, modified=None)))
        event = replace(event, uid=uid, alarm=False)
        path = self._path_of(uid)
        newest, versions = self.ledger.marks.get(f"import:{uid}") or (0, [])
        if path and (version in versions or sequence < newest):
            return writer.has_written(path)
        if path:
            writer.edit(path, lambda _: event_note(event, self.record.id))
        else:
            path = _create(self, writer, event, note_name(self.effect.calendar), uid[:8])
        index_note(self.context, path, self.now)
        self.ledger.marks.set(f"import:{uid}", [sequence, [*versions, version]])
        return True

    def _cancel(self, uid: str, writer: Writer) -> bool:
        if path := self._path_of(_imported_uid(uid)):
            writer.edit(path, lambda text: set_property(text, "cancelled", True))
        return path is not None

    def _path_of(self, uid: str) -> str | None:
        rows = self.ledger.events.with_uid(uid)
        return next((row.path for row in rows if self.context.vault.signature(row.path)), None)


def _imported_uid(uid: str) -> str:
    """A file cannot name, and so replace, an event that the owner or we made."""
    return f"{digest(uid)}@imported"


def _read(files: list[Path], zone: ZoneInfo) -> tuple[list[Event], list[str], list[str]]:
    from calendars.importing import read_events

    read: list[Imported] = [read_events(file.read_bytes(), zone) for file in files]
    events = {event.uid: event for each in read for event in each.events}
    cancelled = [uid for each in read for uid in each.cancelled]
    return list(events.values()), cancelled, [p for each in read for p in each.problems]


def _create(
    handler: Handler[AddEvent] | Handler[ImportEvents],
    writer: Writer,
    event: Event,
    calendar: str,
    tag: str,
) -> str:
    """The name holds no date, since notes are never moved and events are."""
    name = f"{note_name(event.title)} ({tag.removesuffix('-1')})"
    path = f"{handler.paths.calendars}/{calendar}/{name}.md"
    handler.ledger.origins.record(handler.record.id, path)
    writer.create(path, event_note(event, handler.record.id))
    return path


def _in_zone(moment: date, zone: ZoneInfo) -> date:
    return moment.replace(tzinfo=zone) if isinstance(moment, datetime) else moment
