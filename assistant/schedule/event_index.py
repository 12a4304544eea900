"""Keeping the ledger's events equal to the event notes."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

from assistant.context import Context
from assistant.domain.errors import AssistantError, Unavailable
from assistant.duty import Duty
from assistant.ledger.events import EventRow
from assistant.schedule.event_notes import read_event, uid_for_path
from assistant.schedule.reminders import next_ring
from assistant.vault.changes import is_under
from assistant.vault.names import conflict_original
from calendars import CalendarError, Event

DEFAULT_CALENDAR = "personal"


class EventIndex(Duty):
    """A note that is empty or broken keeps its last good reading."""

    name = "Event notes"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._folder = self.settings.paths.calendars
        self._notes = context.changes.follow(
            lambda rel: is_under(rel, self._folder) and not rel.endswith(".ics")
        )

    def tend(self, now: datetime) -> None:
        if self._notes.is_stale:
            with self._notes.looking(), self.ledger.transaction():
                self._scan(now)

    def _scan(self, now: datetime) -> None:
        known = self.ledger.events.signatures()
        paths = [path for path in self.vault.notes(self._folder) if not conflict_original(path)]
        for path in known.keys() - set(paths):
            self.ledger.events.remove(path)
        problems = {}
        for path in paths:
            try:
                if known.get(path) != self.vault.signature(path):
                    index_note(self.context, path, now)
            except Unavailable:
                raise
            except (AssistantError, CalendarError) as error:
                problems[path] = str(error) if path in str(error) else f"{path}: {error}"
        self.ledger.faults.replace("event", problems, now)


def index_note(context: Context, path: str, now: datetime, since: datetime | None = None) -> None:
    """Reads one note. Its reminders count from `since`, or else from when it was saved."""
    events, settings = context.ledger.events, context.settings
    signature, text = context.vault.signature(path), context.vault.read(path)
    if not text or not signature:
        return
    event = read_event(path, text, settings.zone, settings.date_order)
    if event is None:
        events.remove(path)
        return
    calendar = calendar_of(path, settings.paths.calendars)
    namesakes = events.with_uid(event.uid)
    if any(r.path != path and r.calendar == calendar and not r.gone for r in namesakes):
        event = replace(event, uid=uid_for_path(path))  # the owner duplicated a note
        namesakes = events.with_uid(event.uid)
    old = max(namesakes, key=lambda row: (row.event.sequence, row.path == path), default=None)
    if old:
        event, since = _revised(old, event, now), since or old.reminded_until
    else:
        event = replace(event, modified=now.astimezone(UTC).replace(microsecond=0))
        saved = datetime.fromtimestamp(context.vault.path(path).stat().st_mtime, UTC)
        since = since or context.clock.written_at(saved)
    remind_at = next_ring(event, since.astimezone(settings.zone))
    events.put(EventRow(path, calendar, event, signature, since, remind_at))


def calendar_of(path: str, folder: str) -> str:
    first, *rest = PurePosixPath(path).relative_to(folder).parts
    return first if rest else DEFAULT_CALENDAR


def _revised(old: EventRow, event: Event, now: datetime) -> Event:
    """Some readers take a change only if both SEQUENCE and LAST-MODIFIED have risen."""
    same = replace(event, sequence=old.event.sequence, modified=old.event.modified)
    if same == old.event and not old.gone:
        return same
    modified = now.astimezone(UTC).replace(microsecond=0)
    if old.event.modified:
        modified = max(modified, old.event.modified + timedelta(seconds=1))
    return replace(event, sequence=old.event.sequence + 1, modified=modified)
