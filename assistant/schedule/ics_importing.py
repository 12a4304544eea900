"""Turning the events of .ics files into notes. Versions that came before change nothing."""

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from typing import NamedTuple

from assistant.applying.writer import Writer
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError, Unavailable
from assistant.schedule.event_notes import event_body, read_event, spliced
from assistant.schedule.event_writing import change_note, create_note, note_of, record_edit
from assistant.schedule.ics_files import Contents, namesake, skipping
from assistant.vault.properties import read_properties, set_property
from calendars import CalendarError, Event
from calendars.clock import from_stamp
from calendars.event import CHANGED

SECONDS_AT_A_TIME = 2.0


class _Version(NamedTuple):
    """One form in which an event has come."""

    key: str
    outcome: str
    content: str
    sequence: int
    title: str
    start: str
    body: str


class Import:
    def __init__(self, writer: Writer, folder: str, contents: Contents) -> None:
        self._writer, self._folder, self._contents = writer, folder, contents
        self._ledger, self._settings = writer.context.ledger, writer.context.settings

    def events(self) -> Iterator[tuple[str, Event]]:
        """What became of each. Raises Unavailable to give the loop a turn in a long import."""
        pause = time.monotonic() + SECONDS_AT_A_TIME
        for number, read in enumerate(events := self._contents.events.values(), start=1):
            event, versions = self._identified(read)
            done = next((v.outcome for v in versions if v.key == self._writer.key), None)
            outcome = done or self._put(event, versions)
            yield outcome, event
            if not done and outcome in ("added", "updated") and time.monotonic() >= pause:
                raise Unavailable(f"Importing: {number:,} of {len(events):,} events so far.")

    def cancellations(self) -> int:
        """Returns how many events or occurrences that we knew are off."""
        contents, count = self._contents, 0
        for uid, starts in contents.skipped.items():
            if row := self._ledger.events.find(uid):
                change_note(self._writer, row.path, partial(skipping, starts=starts))
                count += sum(each.startswith(uid + CHANGED) for each in contents.cancelled)
        for uid in contents.cancelled:
            known = self._ledger.events.with_uid_from(uid)
            for row in known:
                change_note(self._writer, row.path, lambda _: None)
            count += bool(known) and uid.partition(CHANGED)[0] not in contents.skipped
        return count

    def _identified(self, event: Event) -> tuple[Event, list[_Version]]:
        """With the same SEQUENCE but another title and start, it is another event."""
        stored = map(_Version._make, self._ledger.marks.get(f"import:{event.uid}") or ())
        versions = [version for version in stored if not self._is_undone(version)]
        title, start = digest(event.title), str(event.start)
        if versions and all(
            v.sequence == event.sequence and v.title != title and v.start != start for v in versions
        ):
            return self._identified(namesake(event))
        return event, versions

    def _is_undone(self, version: _Version) -> bool:
        if version.key == self._writer.key:
            return False
        rows = self._ledger.effects.of(version.key.partition("-")[0])
        return any(row.key == version.key and row.state == "undone" for row in rows)

    def _put(self, event: Event, versions: list[_Version]) -> str:
        writer, content = self._writer, digest(repr(replace(event, modified=None)))
        path = note_of(writer, event.uid)
        if path and (write := self._ledger.journal.find(writer.key, path)) and write.created:
            path = None  # This very import made it, and was then cut off.
        if path and any(version.content == content for version in versions):
            return "already in the calendar"
        if path and any(version.sequence > event.sequence for version in versions):
            return "left out, as the calendar has a newer version"
        event = skipping(event, self._moved_earlier(event))
        if path:
            record_edit(writer, path)
            writer.edit(path, lambda text: self._updated(path, text, event, versions))
        else:
            create_note(writer, self._folder, event, digest(event.uid, 8))
        outcome, body = "updated" if path else "added", digest(event_body(event))
        traits = content, event.sequence, digest(event.title), str(event.start), body
        versions.append(_Version(writer.key, outcome, *traits))
        self._ledger.marks.set(f"import:{event.uid}", [[*version] for version in versions])
        return outcome

    def _moved_earlier(self, series: Event) -> tuple[date, ...]:
        """The starts that earlier files moved. A newer series cancels the moves that it lacks."""
        starts = []
        for row in self._ledger.events.with_uid_from(series.uid + CHANGED):
            if row.event.uid in self._contents.events:
                continue
            start = from_stamp(row.event.uid.rpartition(CHANGED)[2])
            start = start.astimezone(self._settings.zone) if isinstance(start, datetime) else start
            stored = map(_Version._make, self._ledger.marks.get(f"import:{row.event.uid}") or ())
            if any(version.sequence >= series.sequence for version in stored):
                starts.append(start)
            else:
                change_note(self._writer, row.path, lambda _: None)
        return tuple(starts)

    def _updated(self, path: str, text: str, event: Event, versions: list[_Version]) -> str:
        """The owner's own properties stay, and so does a text that they have written in."""
        text = set_property(text, "cancelled", None)
        try:
            old = read_event(path, text, self._settings)
        except CalendarError as error:
            raise AssistantError(f"{path} was not updated. {error}") from None
        if old is None:
            return text
        text = spliced(text, old, replace(event, alarm=old.alarm))
        body, new = read_properties(text)[1], event_body(event)
        earlier = {version.body for version in versions}
        if digest(body) in earlier:
            return text.removesuffix(body) + new
        return text if digest(new) in earlier or new in body else f"{text}\n{new}"
