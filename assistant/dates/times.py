"""Which time of day a clock reading means. Times are minutes from midnight."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

from assistant.dates.lexicon import Parts
from assistant.dates.values import Doubt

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
    times = possible_times(parts["clock"])
    if part := parts.get("part"):
        if not (times := [time for time in times if time // HOUR in _PARTS_OF_DAY[part].hours]):
            raise Doubt(f"The time does not fit the {part}. Write the date and a time like 01:30.")
    elif len(times) > 1 and (end := parts.get("end_clock")):
        ends = possible_times(end)
        if "meridiem" in end:
            return [max((time for time in times if time < ends[0]), default=max(times))]
        if len(ends) == 1:
            return [_as_written(parts["clock"])]
    return times


def end_time(clock: Parts, start: int) -> int:
    """Past WHOLE_DAY for an evening that runs on after midnight."""
    times = possible_times(clock)
    if later := [time for time in times if time > start]:
        return min(later)
    if start >= 17 * HOUR and min(times) <= 9 * HOUR:
        return min(times) + WHOLE_DAY
    raise Doubt("The end is not after the start. Check both times.")


def possible_times(clock: Parts) -> list[int]:
    time = _as_written(clock)
    hour = str(clock.get("digital") or clock.get("hour", "0")).split(":")[0]
    if "meridiem" in clock:
        if int(hour) > 12 and not clock["meridiem"]:
            raise Doubt(f"There is no {hour} am. Check the time.")
        return [time % HALF_DAY + clock["meridiem"] * HOUR]
    if hour.startswith("0") or int(hour) > 12:
        return [time]
    early, late = time % HALF_DAY, time % HALF_DAY + HALF_DAY
    return [early, late] if early >= _EARLIEST_BARE_HOUR else [late, early]


def at(day: date, time: int) -> datetime:
    return datetime(day.year, day.month, day.day) + timedelta(minutes=time)


def as_clock(time: int) -> str:
    return f"{time // HOUR:02}:{time % HOUR:02}"


def _as_written(clock: Parts) -> int:
    if "digital" in clock:
        hour, minute = map(int, clock["digital"].split(":")[:2])
    else:
        hour = int(clock.get("named_time") or clock["hour"])
        onward = sum(clock.get(slot, 0) for slot in ("minute", "past", "half_hour"))
        minute = onward - clock.get("short_of", 0)
    time = hour * HOUR + minute
    if abs(minute) >= HOUR or minute != int(minute) or not 0 <= time <= WHOLE_DAY:
        raise Doubt("That time does not exist. Write it like 16:30.")
    return time
