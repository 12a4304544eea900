"""A date counts from when its words were written, which is not always known to the day."""

from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date, time, timedelta
from typing import TypeVar

from assistant.base.text import show_time
from assistant.dates.days import (
    DAY_SLOTS,
    find_day,
    names_day,
    repeats,
)
from assistant.dates.line import WINDOW, Line
from assistant.dates.values import Doubt, Locale, Parts, WhichDay
from assistant.dates.when import only_result

T = TypeVar("T")

_DAY_WORDS = {0: "tonight", 1: "tomorrow", 2: "the day after tomorrow"}


def is_small_hours(locale: Locale) -> bool:
    """A stamp of 00:00 stands for a day with no time more often than for midnight."""
    return time(0, 1) <= locale.now.time() < time(5)


def resolve_as_written(
    readings: list[Parts], read: Callable[[Parts, Locale], T], locale: Locale
) -> T:
    """Raises Doubt unless the result is the same whenever the words may have been written."""
    result = _read(readings, read, locale)
    if locale.or_then and not all(map(_is_plain_series, readings)):
        try:
            is_same = result == _read(readings, read, replace(locale, now=locale.or_then))
        except Doubt:
            is_same = False
        if not is_same:
            ends = sorted((locale.now, locale.or_then))
            first, last = (show_time(end.date(), locale.now.date()) for end in ends)
            raise Doubt(
                f"It is not known when this was written ({first} to {last}), "
                "so its date is not sure. Write it again."
            )
    elif locale.up_late is None and is_small_hours(locale):
        for parts in filter(_depends_on_bedtime, readings):
            raise _which_day(parts["day_word"], locale)
    return result


def day_chosen(words: str, days: Collection[date], locale: Locale) -> date | None:
    """The day of an answer such as "today" or "on Monday", which on a Monday is today too."""
    if len(days) == 1 and words.lower().strip(".! ") in ("yes", "ja"):
        return min(days)
    span = Line(words, locale).closing() if len(words) <= WINDOW else None
    if span is None or span.start or not all(each.keys() <= DAY_SLOTS for each in span.readings):
        return None
    readings = [
        each | {"which": 0} if each.keys() == {"weekday"} else each for each in span.readings
    ]
    try:
        return only_result(readings, lambda parts: find_day(parts, locale.now.date()))
    except Doubt:
        return None


def _read(readings: list[Parts], read: Callable[[Parts, Locale], T], locale: Locale) -> T:
    if locale.up_late and any(_depends_on_bedtime(parts) for parts in readings):
        # For the owner it is still the evening before.
        locale = replace(locale, now=locale.now.replace(hour=23, minute=59) - timedelta(1))
    return only_result(readings, lambda parts: read(parts, locale))


def _is_plain_series(parts: Parts) -> bool:
    """Only the first day of "every Monday" depends on when it was written."""
    is_relative = names_day(parts) or not parts.keys().isdisjoint({"until", "duration"})
    return repeats(parts) and not is_relative


def _depends_on_bedtime(parts: Parts) -> bool:
    if "day_word" not in parts or "day" in parts or "weekday" in parts:
        return False
    is_tonight = parts["day_word"] == 0 and parts.get("part") == "night" and "clock" not in parts
    return is_tonight or parts["day_word"] > 0


def _which_day(offset: int, locale: Locale) -> WhichDay:
    today = locale.now.date()
    later = today + timedelta(offset)
    days = {later - timedelta(1): True, later: False} if offset else {today: False}
    names = " or ".join(f"{show_time(day, today)}{' (today)' * (day == today)}" for day in days)
    question = f"You wrote this at {locale.now:%H:%M}. Does “{_DAY_WORDS[offset]}” mean {names}?"
    return WhichDay(question, {day: {"up_late": is_late} for day, is_late in days.items()})
