"""An entry as an Event. What one rule in an IANA zone cannot say becomes a list of starts."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from heapq import merge
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from calendars import recurrence
from calendars.clock import as_datetime, day_of, instant, on_the_clock, stamp, zone
from calendars.errors import CalendarError
from calendars.event import Event
from calendars.importing.deadline import Deadline
from calendars.importing.entry import Entry, modified_of, sequence_of
from calendars.importing.texts import description_of
from calendars.importing.zones import FileZone
from calendars.rule import join_rule, read_rule, split_rule

MAX_LISTED = 1000
_DAY = timedelta(days=1)


class Converter:
    """Makes events for an owner who lives in `home`, noting in `problems` what gets lost."""

    def __init__(self, home: ZoneInfo, problems: list[str], deadline: Deadline) -> None:
        self._deadline = deadline
        self._home = home
        self._problems = problems

    def single(self, uid: str, entry: Entry) -> Event:
        """The entry's first occurrence, in the home zone unless it names another."""
        start, end = entry.start, entry.end
        if not isinstance(start, datetime):
            return _event(uid, entry, start, max(start, end - _DAY))
        return _event(uid, entry, self._familiar(start), self._familiar(end))

    def series(self, uid: str, entry: Entry, removed: Iterable[date]) -> Event:
        """The entry with all its repetitions, but for those in `removed`."""
        event = self.single(uid, entry)
        if entry.rules:
            event = self._repeating(event, entry)
        added = {self._added(when, entry) for when in entry.added}
        skipped = {self.occurrence_named(when, entry) for when in removed}
        return replace(event, also=_in_order({*event.also, *added}), skip=_in_order(skipped))

    def occurrence_named(self, when: date, entry: Entry | None) -> date:
        """The start that an EXDATE or RECURRENCE-ID means, however loosely it was written."""
        self._deadline.check()
        if not isinstance(when, datetime) or entry is None:
            return self._familiar(when)
        if not isinstance(entry.start, datetime):
            readings = (when, when.astimezone(UTC), when.astimezone(self._home))
            return next((each for each in readings if each.time() == time()), when).date()
        # Some programs write the series' local time and call it UTC.
        relabelled = when.replace(tzinfo=entry.start.tzinfo)
        if relabelled != when and when.time() == entry.start.time() and not _happens(entry, when):
            when = relabelled
        return self._familiar(when)

    def shifted(self, series: Event, since: date, until: date | None, later: Event) -> Event:
        """`later`, repeating like `series` between two of its starts, moved as the first was."""
        if later.all_day != series.all_day:
            raise CalendarError("It changes later occurrences to or from whole days.")
        place = as_datetime(series.start, UTC).tzinfo
        origin, target = (as_datetime(when, UTC).astimezone(place) for when in (since, later.start))
        found = (one.start for one in series.upcoming(origin, MAX_LISTED + 1))
        kept = takewhile(lambda start: until is None or instant(start) < instant(until), found)
        starts = [start + (target - origin) for start in kept]
        if series.repeat and len(starts) > MAX_LISTED and until is None:
            with suppress(CalendarError):
                start = later.start if later.all_day else target
                by_rule = replace(later, start=start, repeat=series.repeat)
                if [one.start for one in by_rule.upcoming(target, len(starts))] == starts:
                    return by_rule
        return replace(later, also=self._listed(later, starts))

    def _repeating(self, event: Event, entry: Entry) -> Event:
        start = entry.start
        placed = self._in_own_zone(event, start) if isinstance(start, datetime) else event
        if placed and len(entry.rules) == 1:
            return replace(placed, repeat=entry.rules[0])
        starts = (day_of(start) if event.all_day else start for start in _by_rules(entry))
        return replace(placed or event, also=self._listed(event, starts))

    def _in_own_zone(self, event: Event, start: datetime) -> Event | None:
        place = start.tzinfo
        if isinstance(place, FileZone):
            place = place.twin(start.year, self._home)
        if place is None or not isinstance(event.end, datetime):
            return None
        return replace(event, start=start.replace(tzinfo=place), end=event.end.astimezone(place))

    def _listed(self, event: Event, starts: Iterable[date]) -> tuple[date, ...]:
        listed = [self._familiar(start) for start in islice(starts, MAX_LISTED + 1)]
        if len(listed) > MAX_LISTED:
            self._problems.append(
                f"{event.title[:60]!r} repeats in a way that no single rule describes. "
                f"It was imported up to {day_of(listed[MAX_LISTED - 1])}."
            )
        return tuple(when for when in listed[:MAX_LISTED] if instant(when) != instant(event.start))

    def _added(self, when: date, entry: Entry) -> date:
        if isinstance(entry.start, datetime):
            return self._familiar(as_datetime(when, entry.start.tzinfo))
        return self.occurrence_named(when, entry)

    def _familiar(self, when: date) -> date:
        """The same instant in an IANA zone, spelt so that wall time and zone alone give it."""
        if not isinstance(when, datetime):
            return when
        if not isinstance(when.tzinfo, ZoneInfo) or when.tzinfo.key in ("UTC", "Etc/UTC"):
            when = when.astimezone(self._home)
        return when.astimezone(zone("UTC")) if on_the_clock(when).fold else when


def ending_before(series: Event, limit: date) -> Event:
    """The series without the starts from `limit` on."""
    also = tuple(when for when in series.also if instant(when) < instant(limit))
    if instant(series.start) >= instant(limit):
        return replace(series, repeat=None, also=also, skip=(*series.skip, series.start))
    last = limit - _DAY if series.all_day else as_datetime(limit, UTC) - timedelta(seconds=1)
    if not series.repeat or recurrence.has_ended(read_rule(series.repeat), as_datetime(last, None)):
        return replace(series, also=also)
    repeat = join_rule(split_rule(series.repeat) | {"UNTIL": stamp(last)})
    return replace(series, also=also, repeat=repeat)


def _event(uid: str, entry: Entry, start: date, end: date) -> Event:
    source = entry.component
    return Event(
        uid,
        source.text("SUMMARY"),
        start,
        end,
        location=source.text("LOCATION"),
        description=description_of(source, *entry.doubts),
        sequence=sequence_of(source),
        modified=modified_of(source),
    )


def _by_rules(entry: Entry, since: date = date.min) -> Iterator[datetime]:
    first = as_datetime(entry.start, None)
    return merge(*(recurrence.starts(read_rule(rule), first, since) for rule in entry.rules))


def _happens(entry: Entry, when: datetime) -> bool:
    nearby = takewhile(lambda start: start < when + _DAY, _by_rules(entry, when.date() - 2 * _DAY))
    return instant(when) in map(instant, (entry.start, *entry.added, *nearby))


def _in_order(times: Iterable[date]) -> tuple[date, ...]:
    return tuple(sorted(times, key=instant))
