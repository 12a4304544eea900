"""Adding the events of .ics files."""

from contextlib import suppress
from datetime import timedelta
from functools import lru_cache
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from assistant.apart import apart
from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Receipt
from assistant.domain.wording import shorten, show_count
from assistant.schedule.event_index import DEFAULT_CALENDAR, index_note
from assistant.schedule.event_wording import summary
from assistant.schedule.event_writing import calendar_folder
from assistant.schedule.ics_files import Contents, read_files
from assistant.schedule.ics_importing import Import
from assistant.vault.links import find_links, resolve
from calendars import CalendarError, Event

_SYNC_PATIENCE = timedelta(hours=24)


class ImportEvents(Effect):
    """Every event of the .ics files that came with the request."""

    brings_foreign_text = True

    kind: str = "import_events"
    calendar: str = DEFAULT_CALENDAR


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
