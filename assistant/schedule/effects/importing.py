"""Adding the events of .ics files."""

import time
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import islice
from pathlib import Path, PurePosixPath
from threading import Thread
from zoneinfo import ZoneInfo

from assistant.apart import apart
from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError, Unavailable, Unfinished
from assistant.domain.message import Receipt
from assistant.domain.wording import shorten, show_count
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.schedule.event_index import DEFAULT_CALENDAR, SECONDS_AT_A_TIME, index_note
from assistant.schedule.event_wording import summary
from assistant.schedule.event_writing import calendar_folder
from assistant.schedule.ics_files import Contents, read_files
from assistant.schedule.ics_importing import Import
from assistant.vault.batch import VaultBatch
from assistant.vault.links import find_links, resolve
from calendars import CalendarError, Event

_SYNC_PATIENCE = timedelta(hours=24)
_MOST_PROBLEMS = 100
_BATCH = 100

_Steps = Iterator[str | Receipt]
"""How far the work is after each bit of it, and at last its receipt."""
_UNDER_WAY: dict[object, _Steps] = {}
"""A long import between two turns. After a restart it begins anew, and passes what is done."""


class ImportEvents(Effect):
    """Every event of the .ics files that came with the request."""

    brings_foreign_text = True

    kind: str = "import_events"
    calendar: str = DEFAULT_CALENDAR


class ImportEventsHandler(Handler[ImportEvents]):
    def apply(self, writer: Writer) -> Receipt:
        key, pause = (self.ledger, writer.key), time.monotonic() + SECONDS_AT_A_TIME
        steps = _UNDER_WAY.pop(key, None) or self._steps(writer, self._files())
        while isinstance(step := next(steps), str):
            if time.monotonic() >= pause:
                _UNDER_WAY.clear()
                _UNDER_WAY[key] = steps
                raise Unfinished(step)
        return step

    def describe(self) -> str:
        return f"Import the attached events into the calendar “{self.effect.calendar}”"

    def _steps(self, writer: Writer, files: tuple[tuple[str, Path], ...]) -> _Steps:
        reading = _read(files, self.context.settings.zone)
        while wait([reading], timeout=0.1).not_done:
            yield "Importing: the file is being read."
        vault = VaultBatch(self.context.vault.root)
        batched = replace(writer, context=replace(writer.context, vault=vault))
        job = Import(batched, calendar_folder(writer, self.effect.calendar), reading.result())
        steps = job.steps()
        while progress := self._next_batch(steps, vault):
            yield progress
        self._index(writer)
        yield self._receipt(job)

    def _next_batch(self, steps: Iterator[str], vault: VaultBatch) -> str | None:
        """One commit before its notes are written, and one after. None once all is done."""
        with self.ledger.transaction():
            progress = list(islice(steps, _BATCH))
        waiting = vault.flush()
        with self.ledger.transaction():
            for then in waiting:
                then()
        return progress[-1] if progress else None

    def _receipt(self, job: Import) -> Receipt:
        parts = [self._listed(outcome, events) for outcome, events in job.outcomes.items()]
        parts += [f"{job.cancelled:,} cancelled."] if job.cancelled else []
        problems, more = job.contents.problems[:5], job.contents.problems[5:]
        problems += [f"And {len(more):,} more."] if more else []
        if not parts:
            why = " ".join(problems) or "It only cancels what is not in the calendar."
            raise AssistantError(f"No event was added. {why}")
        if job.contents.has_alarms and "added" in job.outcomes:
            problems.append("The file's alarms will not ring.")
        details = tuple(more[:_MOST_PROBLEMS])
        return Receipt(text=" ".join(parts + problems), details=details, note=job.note)

    def _index(self, writer: Writer) -> None:
        """At once, since the next request of this turn may bring the same events."""
        with self.ledger.transaction():
            for write in self.ledger.journal.of(self.record.id):
                if write.key == writer.key and not self.ledger.events.at(write.path):
                    with suppress(CalendarError):  # Status.md names a note that is broken by now.
                        index_note(self.context, write.path, self.now)

    def _listed(self, outcome: str, events: list[Event]) -> str:
        first = list(islice((event for event in events if event.upcoming(self.now, 1)), 3))
        first += [event for event in events[:3] if event not in first]
        shown = "; ".join(summary(e, shorten(e.title, 60), self.now) for e in first[:3])
        ending = "; …" if events[3:] else "."
        return f"{show_count(len(events), 'event')} {outcome}: {shown}{ending}"

    def _files(self) -> tuple[tuple[str, Path], ...]:
        targets, attached = files_of(self.ledger, self.record)
        return *map(self._linked, targets), *attached

    def _linked(self, target: str) -> tuple[str, Path]:
        vault = self.context.vault
        if (path := resolve(vault, target)) and vault.path(path).stat().st_size:
            return PurePosixPath(path).name, vault.path(path)
        waits = self.now - self.record.received < _SYNC_PATIENCE
        raise (Unavailable if waits else AssistantError)(
            f"“{target}” has not synced.", fix="Let Obsidian Sync carry “all other types”."
        )


def files_of(ledger: Ledger, record: Record) -> tuple[list[str], list[tuple[str, Path]]]:
    """The targets of its links to .ics files, and its attached ones. There is at least one."""
    links = (link.target for link in find_links(record.text))
    targets = [target for target in links if target.lower().endswith(".ics")]
    attached = [
        (each.name, Path(each.file))
        for each in ledger.requests.matter(record.id)
        if each.file and (each.media_type == "text/calendar" or each.name.lower().endswith(".ics"))
    ]
    if not (targets or attached):
        raise AssistantError("No .ics file came with it. Attach one, or write “event: …”.")
    return targets, attached


def _read(files: tuple[tuple[str, Path], ...], zone: ZoneInfo) -> Future[Contents]:
    """A large file takes seconds. The thread is no pool's, which a stop would wait for."""
    reading = Future[Contents]()

    def read() -> None:
        try:
            reading.set_result(apart(read_files, files, zone))
        except Exception as error:
            reading.set_exception(error)

    Thread(target=read, daemon=True).start()
    return reading
