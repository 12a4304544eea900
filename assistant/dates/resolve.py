"""From the readings of a phrase to one start, end and recurrence, or to a doubt."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from typing import TypeVar
from zoneinfo import ZoneInfo

import calendars
from assistant.dates import times
from assistant.dates.amounts import after, is_elapsed
from assistant.dates.days import DAY_SLOTS, find_day, in_date_order, names_day, spoken, without
from assistant.dates.ends import find_end, find_limit
from assistant.dates.lexicon import Parts
from assistant.dates.repeats import find_repeat, repeats
from assistant.dates.values import Doubt, Locale
from calendars.clock import on_the_clock

T = TypeVar("T")


class Purpose(Enum):
    EVENT = "event"
    REMINDER = "reminder"


@dataclass(frozen=True)
class When:
    start: date | datetime
    """A day, or wall time without a zone."""
    end: date | datetime | None = None
    zone: str | None = None
    rule: str | None = None


def only_result(readings: list[Parts], resolve: Callable[[Parts], T]) -> T:
    """What the readings that make sense agree on."""
    results: set[T] = set()
    doubts: list[Doubt] = []
    for parts in readings:
        try:
            results.add(resolve(parts))
        except Doubt as doubt:
            doubts.append(doubt)
        except (OverflowError, ValueError):
            doubts.append(Doubt("That date is out of range. Check the numbers."))
    if len(results) > 1:
        raise Doubt("The date can be read in two ways. Write it like “14 March at 16:30”.")
    if not results:
        raise doubts[0]
    return results.pop()


def resolve(parts: Parts, purpose: Purpose, locale: Locale) -> When:
    parts = _tidied(parts, locale)
    _check_fit(parts, purpose)
    zone = _zone(parts["zone"]) if "zone" in parts else None
    now = locale.now.astimezone(zone or locale.now.tzinfo).replace(second=0, microsecond=0)
    if "ahead" in parts and is_elapsed(parts["ahead"]):
        return _elapsed(parts, now)
    minutes = _minutes(parts, purpose)
    start, rule = _start(parts, minutes, now.replace(tzinfo=None), locale.now.date())
    _check_possible(start, now)
    if rule:
        limit, parts = find_limit(parts, start, now)
        rule += limit
    end = find_end(parts, start, now)
    if end and "month" in parts and parts.keys().isdisjoint({"year", "years_ahead", "weekday"}):
        _check_not_begun(end, now)
    return When(start, end, zone.key if zone else None, rule)


def _tidied(parts: Parts, locale: Locale) -> Parts:
    parts = in_date_order(parts, locale.date_order)
    if "daily" in parts:
        parts = {"part": parts["daily"]} | parts
    if "until" not in parts:
        return parts
    until = in_date_order(parts["until"], locale.date_order)
    if "month" in until and DAY_SLOTS & parts.keys() == {"day"} and not repeats(parts):
        raise Doubt("The start has no month. Give one for both days.")
    # These stand at the end of the phrase but speak of all of it: "daily until Friday at 9".
    shared = {"zone", "all_day"} | ({"clock", "end_clock", "part"} if repeats(parts) else set())
    moved = {slot: until[slot] for slot in shared & until.keys() - parts.keys()}
    return parts | moved | {"until": without(until, *moved)}


def _check_reminder(parts: Parts) -> None:
    hours = "duration" in parts and is_elapsed(parts["duration"])
    # An end in days is fine where it limits a recurrence, as in "daily for 2 weeks".
    ends = {"until", "duration"} & parts.keys() and not repeats(parts)
    if hours or ends or {"end_clock", "last", "all_day"} & parts.keys():
        raise Doubt("A reminder rings at one moment. Give one time, or make it an event.")
    if "from" in parts and not repeats(parts):
        raise Doubt("It is not clear when to remind you. Write the day after “on”.")


def _check_fit(parts: Parts, purpose: Purpose) -> None:
    if purpose is Purpose.REMINDER:
        _check_reminder(parts)
    elif "by" in parts:
        raise Doubt("The event has no start. Write it like “from Monday to Friday”.")
    if "all_day" in parts and {"clock", "part"} & parts.keys():
        raise Doubt("The event is both all day and at a time. Keep one.")
    if "repetitions" in parts and not repeats(parts):
        raise Doubt("It is not clear how often. Write it like “every week, 5 times”.")
    if {"weekday", "weekdays"} <= parts.keys():
        raise Doubt("That names several days. Write one line for each, or begin with “every”.")
    if not (names_day(parts) or repeats(parts) or "clock" in parts):
        raise Doubt("The day is missing. Add one, such as “tomorrow” or “on 14 March”.")


def _minutes(parts: Parts, purpose: Purpose) -> list[int]:
    """The possible times of day, the likelier first. Empty for an all-day event."""
    if "clock" in parts:
        return times.start_times(parts)
    if purpose is Purpose.REMINDER or parts.get("part") == "midday":
        return [times.usual_time(parts.get("part"))]
    if "part" in parts:
        raise Doubt(f"The {parts['part']} is no exact time. Add one, such as “at 19:00”.")
    return []


def _start(parts: Parts, minutes: list[int], now: datetime, today: date) -> tuple[date, str | None]:
    tomorrow = today + timedelta(1)
    passed = bool(minutes) and times.at(today, minutes[0]) < now
    if repeats(parts):
        repeat = find_repeat(parts, today, tomorrow if passed else today)
        return times.at(repeat.first, minutes[0]) if minutes else repeat.first, repeat.as_rule()
    if not names_day(parts):
        return _next_time(minutes, now), None
    if minutes == [times.WHOLE_DAY] and parts.get("day_word") != 0:
        raise Doubt("Midnight can be the start or the end of that day. Write 00:00 or 23:59.")
    if DAY_SLOTS & parts.keys() == {"weekday"} and minutes:
        # Said on that very weekday, a time that has passed means next week and one ahead today.
        parts = parts | ({"coming": True} if passed else {"which": 0} if "clock" in parts else {})
    day = find_day(parts, today)
    if not minutes:
        return day, None
    # In the afternoon, "today at 9" can only be the evening.
    return times.at(day, max(minutes) if day == today and passed else minutes[0]), None


def _next_time(minutes: list[int], now: datetime) -> datetime:
    likely = times.at(now.date(), minutes[0])
    if likely >= now:
        return likely
    if times.at(now.date(), max(minutes)) >= now:
        tonight, tomorrow = times.as_clock(max(minutes)), times.as_clock(minutes[0])
        raise Doubt(f"That can be {tonight} today or {tomorrow} tomorrow. Add the day.")
    return likely + timedelta(1)


def _elapsed(parts: Parts, now: datetime) -> When:
    if parts.keys() - {"ahead", "duration", "by"}:
        raise Doubt("That gives the time twice. Keep either “in …” or the date and time.")
    start = after(now, parts["ahead"])
    end = after(start, parts["duration"]) if "duration" in parts else None
    when = When(start.replace(tzinfo=None), end and end.replace(tzinfo=None))
    if not start.fold:
        return when
    # Wall time cannot name the second 02:30 of the night when the clocks go back.
    return replace(_elapsed(parts, now.astimezone(UTC)), zone="UTC")


def _check_possible(start: date, now: datetime) -> None:
    if not isinstance(start, datetime):
        if start < now.date():
            raise Doubt(f"{spoken(start)} is already past. Give a later day.")
        return
    moment = start.replace(tzinfo=now.tzinfo)
    if moment < now:
        raise Doubt(f"{spoken(start)}, {start:%H:%M} is already past. Give a later time.")
    if on_the_clock(moment).time() != start.time():
        raise Doubt(f"The clocks skip {start:%H:%M} on {spoken(start)}. Choose another time.")


def _check_not_begun(end: date, now: datetime) -> None:
    """Written on 13 January, "10-20 January" is more likely under way than a year off."""
    if (end.year - 1, end.month, end.day) >= (now.year, now.month, now.day):
        raise Doubt("That may have begun already. Start it today, or add the year.")


def _zone(name: str) -> ZoneInfo:
    try:
        return calendars.zone(name)
    except calendars.CalendarError:
        raise Doubt(f"“{name}” is no time zone. Write one like Europe/London.") from None
