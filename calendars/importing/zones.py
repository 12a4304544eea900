"""The time zones that a file names, as IANA zones wherever one fits."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from calendars import recurrence
from calendars.clock import as_datetime, from_stamp, zone
from calendars.errors import CalendarError
from calendars.importing.components import Component
from calendars.importing.deadline import Deadline
from calendars.rule import read_rule

_KNOWN_YEARS = range(1970, 2100)
_MAX_CHANGES = 2000
_WINDOWS_NAMES = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}


class FileZone(tzinfo):
    """A zone known only from its VTIMEZONE. It converts local times to others, never back."""

    def __init__(self, definition: Component, deadline: Deadline) -> None:
        changes: list[tuple[datetime, timedelta, timedelta]] = []
        for observance in definition.parts("STANDARD", "DAYLIGHT"):
            deadline.check()
            changes.extend(islice(_changes(observance), _MAX_CHANGES - len(changes)))
        self._changes = sorted(changes)
        self._twins: dict[int, ZoneInfo | None] = {}
        if not self._changes:
            raise CalendarError("It has no offsets.")

    def utcoffset(self, when: datetime | None) -> timedelta | None:
        if when is None:
            return None
        passed = bisect_right(self._changes, when.replace(tzinfo=None), key=lambda row: row[0])
        return self._changes[passed - 1][2] if passed else self._changes[0][1]

    def dst(self, when: datetime | None) -> None:
        return None

    def tzname(self, when: datetime | None) -> None:
        return None

    def twin(self, year: int, preferred: ZoneInfo) -> ZoneInfo | None:
        """An IANA zone whose clocks agree with this one's from `year` on."""
        if year not in self._twins:
            offsets = {wall: self.utcoffset(wall) for wall in self._probes(year)}.items()
            candidates = filter(None, [preferred, *map(named_zone, _WINDOWS_NAMES)])
            agreeing = (z for z in candidates if all(z.utcoffset(t) == o for t, o in offsets))
            self._twins[year] = next(agreeing, None)
        return self._twins[year]

    def _probes(self, year: int) -> Iterator[datetime]:
        years = range(year, max(year + 10, 2040))
        yield from (datetime(each, month, 15) for each in years for month in range(1, 13))
        for wall, _, _ in self._changes:
            if wall.year in years:
                yield from (wall - timedelta(minutes=1), wall)


class Zones:
    """One calendar's zones. `home` is where its floating times are."""

    def __init__(
        self, calendar: Component, default: ZoneInfo, problems: list[str], deadline: Deadline
    ) -> None:
        self.declared = named_zone(calendar.text("X-WR-TIMEZONE"))
        self.home = self.declared or default
        self._definitions = {
            _plain(part.text("TZID")): part for part in calendar.parts("VTIMEZONE")
        }
        self._found: dict[str, tzinfo] = {}
        self._problems = problems
        self._deadline = deadline

    def named(self, name: str) -> tzinfo:
        if name not in self._found:
            self._found[name] = named_zone(name) or self._defined(name)
        return self._found[name]

    def _defined(self, name: str) -> tzinfo:
        definition = self._definitions.get(_plain(name))
        if definition is None:
            self._problems.append(
                f"The time zone {name[:60]!r} is unknown, so its times were read as {self.home}."
            )
            return self.home
        try:
            return named_zone(definition.text("X-LIC-LOCATION")) or FileZone(
                definition, self._deadline
            )
        except (ValueError, OverflowError) as error:
            raise CalendarError(f"Its time zone {name[:60]!r} is broken. {error}") from None


def named_zone(name: str) -> ZoneInfo | None:
    """The zone for an IANA name, a Windows name, or a path such as /example.org/Europe/Rome."""
    steps = _WINDOWS_NAMES.get(name.strip().lower(), name).split("/")
    for length in (3, 2, 1):
        with suppress(CalendarError):
            return zone("/".join(steps[-length:]))
    return None


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _changes(observance: Component) -> Iterator[tuple[datetime, timedelta, timedelta]]:
    """The first local time that has the new offset, and the offsets before and after."""
    before, after = (_offset(observance.text(name)) for name in ("TZOFFSETFROM", "TZOFFSETTO"))
    skipped = max(after - before, timedelta(0))
    for onset in _onsets(observance, timezone(before)):
        yield onset.replace(tzinfo=None) + skipped, before, after


def _offset(text: str) -> timedelta:
    return datetime.strptime(text, "%z").utcoffset() or timedelta(0)


def _onsets(observance: Component, place: tzinfo) -> Iterator[datetime]:
    first = as_datetime(from_stamp(observance.text("DTSTART")), None).replace(tzinfo=place)
    yield first
    for listed in observance.all("RDATE"):
        yield from (as_datetime(from_stamp(text), None) for text in listed.value.split(","))
    if text := observance.text("RRULE"):
        rule = read_rule(text)
        if rule.frequency != "YEARLY":
            raise CalendarError("Its clocks change more often than yearly.")
        onsets = recurrence.starts(rule, first, date(_KNOWN_YEARS.start, 1, 1))
        yield from takewhile(lambda onset: onset.year in _KNOWN_YEARS, onsets)
