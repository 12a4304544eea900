"""Which time of day a clock reading means, in minutes from midnight."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from assistant.dates.values import Doubt, Parts

HOUR, HALF_DAY, WHOLE_DAY = 60, 12 * 60, 24 * 60
_EARLIEST_BARE_HOUR = 7 * HOUR


class _PartOfDay(NamedTuple):
    usual: int
    hours: range


_PARTS_OF_DAY = {
    "morning": _PartOfDay(9, range(1, 12)),
    "midday": _PartOfDay(12, range(11, 15)),
    "afternoon": _PartOfDay(15, range(12, 20)),
    "evening": _PartOfDay(18, range(16, 24)),
    "night": _PartOfDay(20, range(18, 25)),
}


def usual_time(part: str | None) -> int:
    """When to remind if no time is given."""
    return _PARTS_OF_DAY[part or "morning"].usual * HOUR


def start_times(parts: Parts) -> list[int]:
    """One time, or two for a bare hour. The first of two is the one between 07:00 and 18:59."""
    times = _possible_times(parts["clock"])
    if part := parts.get("part"):
        if not (
            times := [minutes for minutes in times if minutes // HOUR in _PARTS_OF_DAY[part].hours]
        ):
            raise Doubt(f"The time does not fit the {part}. Write the date and a time like 01:30.")
    elif len(times) > 1 and (end := parts.get("end_clock")):
        ends = _possible_times(end)
        if "meridiem" in end:
            return [max((minutes for minutes in times if minutes < ends[0]), default=max(times))]
        if len(ends) == 1:
            return [_as_written(parts["clock"])]
    return times


def end_minute(clock: Parts, start: int) -> int:
    """Past WHOLE_DAY for an evening that runs on after midnight."""
    times = _possible_times(clock)
    if later := [minutes for minutes in times if minutes > start]:
        return min(later)
    if start >= 17 * HOUR and min(times) <= 9 * HOUR:
        return min(times) + WHOLE_DAY
    raise Doubt("The end is not after the start. Check both times.")


def _possible_times(clock: Parts) -> list[int]:
    minutes = _as_written(clock)
    hour = str(clock.get("digital") or clock.get("hour", "0")).split(":")[0]
    if "meridiem" in clock:
        if int(hour) > 12 and not clock["meridiem"]:
            raise Doubt(f"There is no {hour} am. Check the time.")
        return [minutes % HALF_DAY + clock["meridiem"] * HOUR]
    if hour.startswith("0") or int(hour) > 12:
        return [minutes]
    early, late = minutes % HALF_DAY, minutes % HALF_DAY + HALF_DAY
    return [early, late] if early >= _EARLIEST_BARE_HOUR else [late, early]


def at_minute(day: date, minutes: int) -> datetime:
    return datetime(day.year, day.month, day.day) + timedelta(minutes=minutes)


def as_clock(minutes: int) -> str:
    return f"{minutes // HOUR:02}:{minutes % HOUR:02}"


def _as_written(clock: Parts) -> int:
    if "digital" in clock:
        hour, minute = map(int, clock["digital"].split(":")[:2])
    else:
        hour = int(clock.get("named_time") or clock["hour"])
        onward = sum(clock.get(slot, 0) for slot in ("minute", "past", "half_hour"))
        minute = onward - clock.get("short_of", 0)
    minutes = hour * HOUR + minute
    if abs(minute) >= HOUR or minute != int(minute) or not 0 <= minutes <= WHOLE_DAY:
        raise Doubt("That time does not exist. Write it like 16:30.")
    return minutes
