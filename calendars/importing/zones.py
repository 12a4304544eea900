"""The time zones that a file names, as IANA zones wherever one fits."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone, tzinfo
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from calendars import recurrence
from calendars.clock import as_datetime, from_stamp
from calendars.errors import CalendarError
from calendars.importing.components import Component, Property
from calendars.importing.deadline import Deadline
from calendars.importing.zone_names import WINDOWS_NAMES, labelled_zone, named_zone, plain_offset
from calendars.rule import read_rule

_KNOWN_YEARS = range(1970, 2100)
_MAX_CHANGES = 2000
_FIXED = [f"Etc/GMT{hours:+}" for hours in range(-14, 13)]


_Change = tuple[datetime, timedelta, timedelta]
"""The first local time that has the new offset, and the offsets before and after."""


class FileZone(tzinfo):
    """A zone known only by its offsets. It converts local times to others, never back."""

    def __init__(self, changes: list[_Change]) -> None:
        self._changes = sorted(changes)
        self._twins: dict[int, ZoneInfo | None] = {}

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
            candidates = filter(None, [preferred, *map(named_zone, [*_FIXED, *WINDOWS_NAMES])])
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
        self._declared_name = calendar.text("X-WR-TIMEZONE")
        self.declared = named_zone(self._declared_name)
        self.home = self.declared or default
        self._definitions = {
            _plain(part.text("TZID")): part for part in calendar.parts("VTIMEZONE")
        }
        self._found: dict[str, tzinfo] = {}
        self._doubts: dict[str, str] = {}
        self._problems = problems
        self._deadline = deadline

    def named(self, name: str) -> tzinfo:
        """Without a name, the zone of floating times."""
        name = name.strip() or self._declared_name
        if name not in self._found:
            self._found[name] = (named_zone(name) or self._described(name)) if name else self.home
        return self._found[name]

    def doubts_about(self, time: Property) -> tuple[str, ...]:
        """What was guessed when this time was read."""
        name = time.parameters.get("TZID", "").strip() or self._declared_name
        is_guess = name in self._doubts and not time.value.strip().upper().endswith("Z")
        return (self._doubts[name],) if is_guess else ()

    def _described(self, name: str) -> tzinfo:
        place, offset = labelled_zone(name)
        plain = plain_offset(name)
        try:
            if defined := self._defined(name):
                return defined
        except (ValueError, OverflowError) as error:
            if not place and plain is None:
                raise CalendarError(f"Its time zone {name[:60]!r} is broken. {error}") from None
        if plain is not None:
            return _fixed(plain)
        if place:
            return place
        how = self.home if offset is None else f"{timezone(offset)}, without summer time"
        doubt = f"The time zone {name[:60]!r} is unknown, so its times were read as {how}."
        self._doubts[name] = doubt
        self._problems.append(doubt)
        return self.home if offset is None else _fixed(offset)

    def _defined(self, name: str) -> tzinfo | None:
        if not (definition := self._definitions.get(_plain(name))):
            return None
        if place := named_zone(definition.text("X-LIC-LOCATION")):
            return place
        observances = definition.parts("STANDARD", "DAYLIGHT")
        offsets = {part.kind: part.text("TZOFFSETTO") for part in observances}
        changes: list[_Change] = []
        for part in observances:
            self._deadline.check()
            other = offsets.get("DAYLIGHT" if part.kind == "STANDARD" else "STANDARD")
            changes.extend(islice(_changes(part, other), _MAX_CHANGES - len(changes)))
        return FileZone(changes) if changes else None


def _fixed(offset: timedelta) -> FileZone:
    return FileZone([(datetime.min, offset, offset)])


def _plain(name: str) -> str:
    return "".join(each for each in name.lower() if each.isalnum() or each == "+")


def _changes(observance: Component, other_offset: str | None) -> Iterator[_Change]:
    after = _offset(text := observance.text("TZOFFSETTO"))
    before = _offset(observance.text("TZOFFSETFROM") or other_offset or text)
    skipped = max(after - before, timedelta(0))
    for onset in _onsets(observance, timezone(before)):
        yield onset.replace(tzinfo=None) + skipped, before, after


def _offset(text: str) -> timedelta:
    return datetime.strptime(text, "%z").utcoffset() or timedelta(0)


def _onsets(observance: Component, place: tzinfo) -> Iterator[datetime]:
    since = observance.text("DTSTART") or "16010101"
    first = as_datetime(from_stamp(since), None).replace(tzinfo=place)
    yield first
    for listed in observance.all("RDATE"):
        yield from (as_datetime(from_stamp(text), None) for text in listed.value.split(","))
    if text := observance.text("RRULE"):
        rule = read_rule(text)
        if rule.frequency != "YEARLY":
            raise CalendarError("Its clocks change more often than yearly.")
        onsets = recurrence.starts(rule, first, date(_KNOWN_YEARS.start, 1, 1))
        yield from takewhile(lambda onset: onset.year in _KNOWN_YEARS, onsets)
