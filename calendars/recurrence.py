"""A repeat rule (RRULE): its checked value, and the starts that it gives."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import MAXYEAR, date, datetime, time, timedelta
from functools import lru_cache
from itertools import groupby, islice, product, takewhile

from dateutil import rrule

from calendars.clock import YEARS, CalendarError, from_stamp

_FREQUENCIES = ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_MAX_PER_DAY = 48

_RANGES = {
    "INTERVAL": (1, 1000),
    "COUNT": (1, 10_000),
    "BYSECOND": (0, 59),
    "BYMINUTE": (0, 59),
    "BYHOUR": (0, 23),
    "BYMONTH": (1, 12),
    "BYMONTHDAY": (-31, 31),
    "BYYEARDAY": (-366, 366),
    "BYWEEKNO": (-53, 53),
    "BYSETPOS": (-366, 366),
}
_PARTS = {"FREQ", "UNTIL", "WKST", "BYDAY", *_RANGES}


@dataclass(frozen=True)
class Rule:
    frequency: str
    interval: int = 1
    count: int | None = None
    until: date | None = None
    week_start: int = 0
    weekdays: tuple[tuple[int, int], ...] = ()  # (0 for Monday, which one or 0 for all)
    months: tuple[int, ...] = ()
    month_days: tuple[int, ...] = ()
    year_days: tuple[int, ...] = ()
    weeks: tuple[int, ...] = ()
    hours: tuple[int, ...] = ()
    minutes: tuple[int, ...] = ()
    seconds: tuple[int, ...] = ()
    positions: tuple[int, ...] = ()


@lru_cache(maxsize=256)
def read_rule(text: str) -> Rule:
    parts = split_rule(text)
    try:
        rule = _build(parts)
        _check_density(rule)
    except CalendarError as error:
        raise CalendarError(f"The repeat rule {text[:100]!r} cannot be used: {error}") from None
    return rule


def split_rule(text: str) -> dict[str, str]:
    """The rule's parts by name, unchecked."""
    body = "".join(text.upper().split()).removeprefix("RRULE:")
    pairs = (part.partition("=") for part in body.split(";") if part)
    return {name: value for name, _, value in pairs}


def join_rule(parts: dict[str, str]) -> str:
    return ";".join(f"{name}={value}" for name, value in parts.items())


def _build(parts: dict[str, str]) -> Rule:
    frequency = _frequency(parts.get("FREQ"))
    if unknown := sorted(parts.keys() - _PARTS):
        raise CalendarError(f"{unknown[0][:40]} is not a known part of a rule.")
    numbers = {name: _numbers(name, parts.get(name)) for name in _RANGES}
    weekdays = [_weekday(day) for day in parts["BYDAY"].split(",")] if "BYDAY" in parts else []
    return Rule(
        frequency,
        interval=max(numbers["INTERVAL"], default=1),
        count=max(numbers["COUNT"], default=None),
        until=from_stamp(parts["UNTIL"]) if "UNTIL" in parts else None,
        week_start=_weekday(parts.get("WKST", "MO"))[0],
        weekdays=tuple(sorted(set(weekdays))),
        months=numbers["BYMONTH"],
        month_days=numbers["BYMONTHDAY"],
        year_days=numbers["BYYEARDAY"],
        weeks=numbers["BYWEEKNO"],
        hours=numbers["BYHOUR"],
        minutes=numbers["BYMINUTE"],
        seconds=numbers["BYSECOND"],
        positions=numbers["BYSETPOS"],
    )


def _frequency(text: str | None) -> str:
    if text in ("SECONDLY", "MINUTELY"):
        raise CalendarError("it repeats too often. The most is once an hour.")
    if text is None or text not in _FREQUENCIES:
        raise CalendarError("it needs FREQ=HOURLY, DAILY, WEEKLY, MONTHLY or YEARLY.")
    return text


def _numbers(name: str, text: str | None) -> tuple[int, ...]:
    if text is None:
        return ()
    low, high = _RANGES[name]
    listed = name.startswith("BY")
    words = text.split(",") if listed else [text]
    if all(re.fullmatch(r"[+-]?[0-9]{1,6}", word) for word in words):
        values = sorted({int(word) for word in words})
        if low <= values[0] and values[-1] <= high and (low == 0 or 0 not in values):
            return tuple(values)
    but = ", but not 0" if low < 0 else ""
    raise CalendarError(f"{name} must be a number from {low} to {high}{but}.")


def _weekday(text: str) -> tuple[int, int]:
    number, name = text[:-2], text[-2:]
    if name not in WEEKDAYS or not re.fullmatch(r"([+-]?(0?[1-9]|[1-4][0-9]|5[0-3]))?", number):
        raise CalendarError(f"{text[:20]!r} is not a weekday such as MO, 2TU or -1FR.")
    return WEEKDAYS.index(name), int(number or 0)


def _check_density(rule: Rule) -> None:
    hourly = rule.frequency == "HOURLY"
    hours = len(rule.hours) or (max(24 // rule.interval, 1) if hourly else 1)
    per_day = hours * (len(rule.minutes) or 1) * (len(rule.seconds) or 1)
    if rule.positions and (hourly or per_day > 1):
        raise CalendarError("BYSETPOS works only with one time a day.")
    if per_day > _MAX_PER_DAY:
        raise CalendarError(f"it repeats too often. The most is {_MAX_PER_DAY} times a day.")


# Starts are found in bounded time. dateutil walks a series from its first day, and searches until
# the year 9999 for a day that does not exist. So it is only ever asked which days of one year fit.
# Intervals are arithmetic, which lets a search begin in any year and stop when we choose.


_LONGEST_PAUSE_YEARS = 50
_LONGEST_COUNT_YEARS = 200


def rule_starts(rule: Rule, first: datetime, since: date = date.min) -> Iterator[datetime]:
    """The rule's local times from `first` on, in its zone, leaving out days before `since`."""
    wall = first.replace(tzinfo=None)
    walls = matches(rule, wall, since)
    if rule.count:
        last = _last_counted(rule, wall)
        walls = takewhile(lambda found: found <= last, walls)
    placed = (found.replace(tzinfo=first.tzinfo) for found in walls)
    return takewhile(lambda start: not has_ended(rule, start), placed)


def has_ended(rule: Rule, start: datetime) -> bool:
    """Whether `start` is past UNTIL. A date includes its whole day; a floating time is local."""
    if rule.until is None:
        return False
    if not isinstance(rule.until, datetime):
        return start.date() > rule.until
    if rule.until.tzinfo and start.tzinfo:
        return start > rule.until
    return start.replace(tzinfo=None) > rule.until.replace(tzinfo=None)


def matches(rule: Rule, first: datetime, since: date = date.min) -> Iterator[datetime]:
    """Like `rule_starts` for a naive `first`, but it ignores COUNT and UNTIL."""
    since = max(since, first.date())
    # BYSETPOS counts from the beginning of a week, month or year.
    begin = date(since.year, 1, 1) - timedelta(days=7) if rule.positions else since
    found = _candidates(rule, first, begin)
    if rule.positions:
        found = _at_positions(rule, found, since)
    return (start for start in found if start >= first and start.date() >= since)


@lru_cache(maxsize=256)
def _last_counted(rule: Rule, first: datetime) -> datetime:
    counted = islice(matches(rule, first), rule.count)
    horizon = first.year + _LONGEST_COUNT_YEARS
    return max(takewhile(lambda start: start.year < horizon, counted), default=first)


def _candidates(rule: Rule, first: datetime, since: date) -> Iterator[datetime]:
    pattern = _day_pattern(rule, first)
    hours = rule.hours or (range(24) if rule.frequency == "HOURLY" else [first.hour])
    clock = product(hours, rule.minutes or [first.minute], rule.seconds or [first.second])
    times = [time(*parts) for parts in clock]
    origin = _period(rule, first, first.hour)
    last_seen = since.year
    for year in range(since.year, YEARS.stop):
        if year - last_seen > _LONGEST_PAUSE_YEARS:
            return
        days = _days_of_year(pattern, year)
        for day, at in product(days[bisect_left(days, since) :], times):
            if (_period(rule, day, at.hour) - origin) % rule.interval == 0:
                last_seen = year
                yield datetime.combine(day, at)


def _period(rule: Rule, day: date, hour: int) -> int:
    """A running number for the hour, day, week, month or year, whichever the rule counts in."""
    match rule.frequency:
        case "HOURLY":
            return day.toordinal() * 24 + hour
        case "DAILY":
            return day.toordinal()
        case "WEEKLY":
            return (day.toordinal() - 1 - rule.week_start) // 7
        case "MONTHLY":
            return day.year * 12 + day.month
        case _:
            return day.year


def _at_positions(rule: Rule, found: Iterable[datetime], since: date) -> Iterator[datetime]:
    last_seen = since.year
    for _, group in groupby(found, lambda start: _period(rule, start, start.hour)):
        period = list(group)
        usable = [n for n in rule.positions if abs(n) <= len(period)]
        if usable:
            last_seen = period[0].year
            yield from sorted({period[n - 1 if n > 0 else n] for n in usable})
        elif period[0].year - last_seen > _LONGEST_PAUSE_YEARS:
            return


def _day_pattern(rule: Rule, first: date) -> Rule:
    """A yearly rule for the same days, with what the rule leaves open taken from `first`."""
    if not (rule.weekdays or rule.month_days or rule.year_days or rule.weeks):
        rule = _anchored(rule, first)
    weekdays, months = rule.weekdays, rule.months
    if rule.frequency == "MONTHLY":
        months = months or tuple(range(1, 13))  # makes "2TU" count within each month
    elif rule.frequency != "YEARLY":
        weekdays = tuple((day, 0) for day, _ in weekdays)
    return Rule(
        "YEARLY",
        week_start=rule.week_start,
        weekdays=weekdays or tuple((day, 0) for day in range(7)),
        months=months,
        month_days=rule.month_days,
        year_days=rule.year_days,
        weeks=rule.weeks,
    )


def _anchored(rule: Rule, first: date) -> Rule:
    match rule.frequency:
        case "WEEKLY":
            return replace(rule, weekdays=((first.weekday(), 0),))
        case "MONTHLY":
            return replace(rule, month_days=(first.day,))
        case "YEARLY":
            return replace(rule, months=rule.months or (first.month,), month_days=(first.day,))
        case _:
            return rule


@lru_cache(maxsize=128)
def _days_of_year(pattern: Rule, year: int) -> tuple[date, ...]:
    most = 5 if pattern.months else 52  # beyond these, dateutil may index past its tables
    every = [rrule.weekday(day) for day, n in pattern.weekdays if n == 0]
    numbered = [rrule.weekday(day, n) for day, n in pattern.weekdays if 0 < abs(n) <= most]
    # Given both kinds at once, dateutil finds the days that are both instead of either.
    groups = (group for group in (every, numbered) if group)
    days = {start.date() for group in groups for start in _one_year(pattern, group, year)}
    return tuple(sorted(days))


def _one_year(pattern: Rule, weekdays: list[rrule.weekday], year: int) -> rrule.rrule:
    return rrule.rrule(
        rrule.YEARLY,
        dtstart=datetime(year, 1, 1),
        interval=MAXYEAR,
        wkst=pattern.week_start,
        byweekday=weekdays,
        bymonth=pattern.months or None,
        bymonthday=pattern.month_days or None,
        byyearday=pattern.year_days or None,
        byweekno=pattern.weeks or None,
    )
