"""A `When` is the start, end and recurrence that the readings of a phrase come to."""

from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum
from typing import TypeVar
from zoneinfo import ZoneInfo

import calendars
from assistant.base.frozen import frozen
from assistant.dates.days import (
    DAY_SLOTS,
    after,
    find_day,
    find_repeat,
    in_date_order,
    is_elapsed,
    length,
    names_day,
    next_weekday,
    repeats,
    spoken,
    without,
)
from assistant.dates.times_of_day import (
    WHOLE_DAY,
    as_clock,
    at_minute,
    end_minute,
    start_times,
    usual_time,
)
from assistant.dates.values import Doubt, Locale, Parts
from calendars.clock import on_the_clock

T = TypeVar("T")


class Purpose(Enum):
    EVENT = "event"
    REMINDER = "reminder"


@frozen
class When:
    start: date | datetime
    """A day, or wall time without a zone."""
    end: date | datetime | None = None
    zone: str | None = None
    rule: str | None = None


def only_result(readings: list[Parts], resolve: Callable[[Parts], T]) -> T:
    """The result on which all readings that make sense agree. Raises Doubt if there is none."""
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
    parts = _normalised(parts, locale)
    _check_fit(parts, purpose)
    zone = _zone(parts["zone"]) if "zone" in parts else None
    now = locale.now.astimezone(zone or locale.now.tzinfo).replace(second=0, microsecond=0)
    if "ahead" in parts and is_elapsed(parts["ahead"]):
        return _elapsed(parts, now)
    minutes = _minutes(parts, purpose)
    start, rule = _start(parts, minutes, now.replace(tzinfo=None), locale.now.date())
    _check_possible(start, now)
    if rule:
        limit, parts = _find_limit(parts, start, now)
        rule += limit
    end = _find_end(parts, start, now)
    if end and "month" in parts and parts.keys().isdisjoint({"year", "years_ahead", "weekday"}):
        _check_not_begun(end, now)
    return When(start, end, zone.key if zone else None, rule)


def _normalised(parts: Parts, locale: Locale) -> Parts:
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
        return start_times(parts)
    if purpose is Purpose.REMINDER or parts.get("part") == "midday":
        return [usual_time(parts.get("part"))]
    if "part" in parts:
        raise Doubt(f"The {parts['part']} is no exact time. Add one, such as “at 19:00”.")
    return []


def _start(parts: Parts, minutes: list[int], now: datetime, today: date) -> tuple[date, str | None]:
    tomorrow = today + timedelta(1)
    passed = bool(minutes) and at_minute(today, minutes[0]) < now
    if repeats(parts):
        repeat = find_repeat(parts, today, tomorrow if passed else today)
        return at_minute(repeat.first, minutes[0]) if minutes else repeat.first, repeat.as_rule()
    if not names_day(parts):
        return _next_time(minutes, now), None
    if minutes == [WHOLE_DAY] and parts.get("day_word") != 0:
        raise Doubt("Midnight can be the start or the end of that day. Write 00:00 or 23:59.")
    if DAY_SLOTS & parts.keys() == {"weekday"} and minutes:
        # On that very weekday, a time that has passed means next week, and a later one today.
        parts = parts | ({"coming": True} if passed else {"which": 0} if "clock" in parts else {})
    day = find_day(parts, today)
    if not minutes:
        return day, None
    # In the afternoon, "today at 9" can only be the evening.
    return at_minute(day, max(minutes) if day == today and passed else minutes[0]), None


def _next_time(minutes: list[int], now: datetime) -> datetime:
    likely = at_minute(now.date(), minutes[0])
    if likely >= now:
        return likely
    if at_minute(now.date(), max(minutes)) >= now:
        tonight, tomorrow = as_clock(max(minutes)), as_clock(minutes[0])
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


# What follows finds where an event ends, and where its recurrence does.


_BACKWARDS = "The end is not after the start. Check both."
_UNCLEAR = "The end is not clear. Write it like “3 to 5 May” or “3 May 18:00 to 5 May 12:00”."
_LONGEST_WITHOUT_A_YEAR = timedelta(300)


def _find_end(parts: Parts, start: date, now: datetime) -> date | None:
    """Of the same kind as `start`: a time, or the last day of an all-day event."""
    ends = parts.keys() & {"end_clock", "duration", "last", "until"}
    if not ends:
        return None
    if len(ends) > 1:
        raise Doubt(_UNCLEAR)
    if isinstance(start, datetime):
        return _end_time(parts, start, now)
    return _last_day(parts, start, now.date())


def _find_limit(parts: Parts, start: date, now: datetime) -> tuple[str, Parts]:
    """The COUNT or UNTIL field of a recurrence, if it has one, and the slots that are left."""
    limits = parts.keys() & {"repetitions", "until"}
    if "duration" in parts and not is_elapsed(parts["duration"]):
        limits.add("duration")
    if not limits:
        return "", parts
    if len(limits) > 1 or "last" in parts:
        raise Doubt(_UNCLEAR)
    rest = without(parts, *limits)
    if "repetitions" in limits:
        return f";COUNT={int(parts['repetitions'])}", rest
    if "weekdays" in parts and parts.get("until", {}).keys() == {"weekday"}:
        raise Doubt(_UNCLEAR)
    first = start.date() if isinstance(start, datetime) else start
    last = _last_day({slot: parts[slot] for slot in limits}, first, now.date(), series=True)
    if not isinstance(start, datetime):
        return f";UNTIL={last:%Y%m%d}", rest
    moment = datetime.combine(last, time.max, now.tzinfo).astimezone(UTC)
    return f";UNTIL={moment:%Y%m%dT%H%M%SZ}", rest


def _end_time(parts: Parts, start: datetime, now: datetime) -> datetime:
    if "duration" in parts:
        return after(start.replace(tzinfo=now.tzinfo), parts["duration"]).replace(tzinfo=None)
    until = {"clock": parts["end_clock"]} if "end_clock" in parts else parts.get("until", {})
    if "clock" not in until or until.keys() - DAY_SLOTS - {"clock", "part"}:
        raise Doubt(_UNCLEAR)
    if until.keys() == {"clock"}:
        return at_minute(start, end_minute(until["clock"], start.hour * 60 + start.minute))
    day = _day_from(until, start.date(), now.date()) if names_day(until) else start
    end = at_minute(day, start_times(until)[0])
    if end <= start:
        raise Doubt(_BACKWARDS)
    return end


def _last_day(parts: Parts, first: date, today: date, *, series: bool = False) -> date:
    if "duration" in parts:
        if is_elapsed(parts["duration"]):
            raise Doubt("The event has a length but no time. Add one, such as “at 14:00”.")
        return first + length(parts["duration"]) - timedelta(1)
    until = parts.get("until") or {**parts["last"], "month": first.month, "year": first.year}
    if until.keys() - DAY_SLOTS:
        raise Doubt(_UNCLEAR)
    last = _day_from(until, first, today)
    # Without a year, "5 May to 3 May" would quietly run into the next one.
    wrapped = not series and "year" not in until and last - first > _LONGEST_WITHOUT_A_YEAR
    if last < first or wrapped:
        raise Doubt(_BACKWARDS)
    if not series and "year" not in parts and (last - first).days > 365:
        raise Doubt("The start has no year. Give one for both days.")
    return last


def _day_from(until: Parts, first: date, today: date) -> date:
    slots = DAY_SLOTS & until.keys()
    if slots == {"weekday"}:
        return next_weekday(until["weekday"], first)
    relative = slots & {"day_word", "ahead", "which", "weeks_ahead", "months_ahead", "years_ahead"}
    return find_day(until, today if relative else first)
