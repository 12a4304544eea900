"""The .ics files of one request, read as one. This loads icalendar, so call it through `apart`."""

from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from zoneinfo import ZoneInfo

from assistant.domain.digest import digest
from calendars import CalendarError, Event
from calendars.clock import day_of
from calendars.event import CHANGED


@dataclass
class Contents:
    """Like `calendars.importing.Imported`, with our own uids."""

    events: dict[str, Event] = field(default_factory=dict)
    cancelled: list[str] = field(default_factory=list)
    skipped: dict[str, tuple[date, ...]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def read_files(files: tuple[tuple[str, Path], ...], zone: ZoneInfo) -> Contents:
    """Takes names and paths. A file that cannot be read is named in `problems`."""
    from calendars.importing import MAX_BYTES, read_events

    contents = Contents()
    for name, path in files:
        try:
            with path.open("rb") as file:
                read = read_events(file.read(MAX_BYTES + 1), zone)
        except (CalendarError, OSError) as error:
            contents.problems.append(f"{name} cannot be read. {error}")
            continue
        for event in read.events:
            ours = replace(event, uid=_our_uid(event.uid), title=event.title or "Untitled")
            _add(contents.events, replace(ours, alarm=False))
        contents.cancelled += map(_our_uid, read.cancelled)
        for uid, starts in read.skipped.items():
            contents.skipped[_our_uid(uid)] = (*contents.skipped.get(_our_uid(uid), ()), *starts)
        contents.problems += read.problems
    for uid in contents.skipped.keys() & contents.events.keys():
        contents.events[uid] = skipping(contents.events[uid], contents.skipped.pop(uid))
    contents.events = {u: e for u, e in contents.events.items() if u not in contents.cancelled}
    return contents


def namesake(event: Event) -> Event:
    """Some programs give every booking the same uid."""
    return replace(event, uid=_our_uid(f"{event.uid} {event.title} {event.start}"))


def skipping(event: Event, starts: tuple[date, ...]) -> Event:
    more = map(day_of, starts) if event.all_day else starts
    return replace(event, skip=tuple(dict.fromkeys((*event.skip, *more))))


def _add(events: dict[str, Event], event: Event) -> None:
    other = events.setdefault(event.uid, event)
    if event.sequence > other.sequence:
        events[event.uid] = event
    elif event.sequence == other.sequence and (event.title, event.start) != (
        other.title,
        other.start,
    ):
        events[namesake(event).uid] = namesake(event)


def _our_uid(uid: str) -> str:
    """A file cannot name, and so replace, an event that the owner or we made."""
    series, mark, start = uid.rpartition(CHANGED)
    if mark and start[:8].isdigit() and len(start) in (8, 16) and start.isalnum():
        return f"{_our_uid(series)}{mark}{start}"
    return f"imported-{digest(uid)}"
