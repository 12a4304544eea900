"""An RRULE as a checked value."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from calendars.clock import from_stamp
from calendars.errors import CalendarError

FREQUENCIES = ("HOURLY", "DAILY", "WEEKLY", "MONTHLY", "YEARLY")
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
MAX_PER_DAY = 48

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
    if text is None or text not in FREQUENCIES:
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
    if per_day > MAX_PER_DAY:
        raise CalendarError(f"it repeats too often. The most is {MAX_PER_DAY} times a day.")
