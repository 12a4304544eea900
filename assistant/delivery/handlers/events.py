"""Adding events and reminders, one by one or from a file."""

import re
from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from assistant.apart import apart
from assistant.delivery.event_writing import calendar_folder, create_note
from assistant.delivery.handlers.base import Handler
from assistant.delivery.importing import Import
from assistant.delivery.superseding import is_owners_now, rings_after
from assistant.delivery.writer import Writer
from assistant.domain.background import ROUTINE
from assistant.domain.digest import digest
from assistant.domain.effects.events import AddEvent, ImportEvents
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Receipt
from assistant.domain.wording import shorten, show_count
from assistant.schedule.event_changes import added
from assistant.schedule.event_index import DEFAULT_CALENDAR, calendar_named, index_note
from assistant.schedule.event_wording import summary
from assistant.schedule.ics_files import Contents, read_files
from assistant.vault.links import find_links, resolve
from assistant.vault.names import note_name
from calendars import CalendarError, Event

_SYNC_PATIENCE = timedelta(hours=24)


class AddEventHandler(Handler[AddEvent]):
    def apply(self, writer: Writer) -> Receipt:
        if is_owners_now(self.ledger, self.record.id, self.effect):
            return Receipt(text=f"Left as you changed it: {self.effect.title}")
        try:
            event = added(self.effect, f"{writer.key}@vault-assistant", self.context.settings.zone)
        except CalendarError as error:
            raise AssistantError(f"“{self.effect.title}” was not added. {error}") from None
        text = summary(event, event.title, self.record.written.astimezone(self.now.tzinfo))
        text += "" if self._calendar == DEFAULT_CALENDAR else f" (calendar {self._calendar})"
        if twin := self._twin(event):
            return Receipt(text=f"Already there: {text}", note=twin)
        if self._is_routines_repeat(event, writer.key):
            return Receipt(text=f"Left as you changed it: {text}")
        path = create_note(writer, calendar_folder(writer, self._calendar), event, writer.key)
        index_note(self.context, path, self.now, rings_after(self.ledger, self.record))
        kind, uids = ("Reminder", ()) if event.alarm else ("Event", (event.uid,))
        return Receipt(text=f"{kind}: {text}", note=path, events=uids)

    def describe(self) -> str:
        effect = self.effect
        parts = (
            self.show(effect.start),
            effect.title,
            effect.repeat,
            effect.location,
            effect.details,
        )
        return f"Add to the calendar “{self._calendar}”: {', '.join(filter(None, parts))}"

    def is_safe_if_tainted(self) -> bool:
        """Other calendars may be shared, so only the owner's words can name one."""
        thread = (*self.ledger.requests.thread_before(self.record), self.record)
        name = _words(self._calendar)
        named = bool(name) and any(f" {name} " in f" {_words(r.text)} " for r in thread)
        return self._calendar == DEFAULT_CALENDAR or named

    @property
    def _calendar(self) -> str:
        return calendar_named(self.ledger, note_name(self.effect.calendar))

    def _twin(self, event: Event) -> str | None:
        for row in self.ledger.events.around(event.start, event.start):
            is_other = row.calendar == self._calendar and row.event.uid != event.uid
            if is_other and _essence(row.event) == _essence(event):
                return row.path if self.context.vault.signature(row.path) else None
        return None

    def _is_routines_repeat(self, event: Event, key: str) -> bool:
        """A routine does not bring back what the owner has deleted, moved or reworded."""
        if self.record.channel != ROUTINE:
            return False
        mark = f"added:{digest(f'{self._calendar} {_essence(event)}')}"
        first = self.ledger.marks.get(mark) or key
        self.ledger.marks.set(mark, first)
        return first != key


class ImportEventsHandler(Handler[ImportEvents]):
    def apply(self, writer: Writer) -> Receipt:
        contents = _read(writer.key, self._files(), self.context.settings.zone)
        job = Import(writer, calendar_folder(writer, self.effect.calendar), contents)
        outcomes: dict[str, list[Event]] = {}
        for outcome, event in job.events():
            outcomes.setdefault(outcome, []).append(event)
        _read.cache_clear()
        parts = [self._listed(outcome, events) for outcome, events in outcomes.items()]
        parts += [f"{count:,} cancelled."] if (count := job.cancellations()) else []
        self._index(writer)
        problems = contents.problems[:5]
        problems += [f"And {more:,} more."] if (more := len(contents.problems[5:])) else []
        if not parts:
            why = " ".join(problems) or "It only cancels what is not in the calendar."
            raise AssistantError(f"No event was added. {why}")
        return Receipt(text=" ".join(parts + problems))

    def describe(self) -> str:
        return f"Import the attached events into the calendar “{self.effect.calendar}”"

    def _index(self, writer: Writer) -> None:
        """At once, since the next request of this turn may bring the same events."""
        with self.ledger.transaction():
            for write in self.ledger.journal.of(self.record.id):
                if write.key == writer.key and not self.ledger.events.at(write.path):
                    with suppress(CalendarError):  # Status.md names a note that is broken by now.
                        index_note(self.context, write.path, self.now)

    def _listed(self, outcome: str, events: list[Event]) -> str:
        past_last = sorted(events, key=lambda event: not event.upcoming(self.now, 1))
        shown = "; ".join(summary(e, shorten(e.title, 60), self.now) for e in past_last[:3])
        ending = "; …" if events[3:] else "."
        return f"{show_count(len(events), 'event')} {outcome}: {shown}{ending}"

    def _files(self) -> tuple[tuple[str, Path], ...]:
        links = (link.target for link in find_links(self.record.text))
        files = [self._linked(target) for target in links if target.lower().endswith(".ics")]
        for matter in self.ledger.requests.matter(self.record.id):
            is_ics = matter.media_type == "text/calendar" or matter.name.lower().endswith(".ics")
            files += [(matter.name, Path(matter.file))] if matter.file and is_ics else []
        if not files:
            raise AssistantError("No .ics file came with it. Attach one, or write “event: …”.")
        return tuple(files)

    def _linked(self, target: str) -> tuple[str, Path]:
        vault = self.context.vault
        if (path := resolve(vault, target)) and vault.path(path).stat().st_size:
            return PurePosixPath(path).name, vault.path(path)
        waits = self.now - self.record.received < _SYNC_PATIENCE
        raise (Unavailable if waits else AssistantError)(
            f"“{target}” has not synced.", fix="Let Obsidian Sync carry “all other types”."
        )


@lru_cache(maxsize=1)
def _read(_key: str, files: tuple[tuple[str, Path], ...], zone: ZoneInfo) -> Contents:
    """Kept between the turns of a long import."""
    return apart(read_files, files, zone)


def _essence(event: Event) -> tuple[object, ...]:
    """What makes two events the same, however their details are worded."""
    return _words(event.title) or event.title, str(event.start), event.repeat, event.alarm


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
