"""Where an event ends, and where its recurrence does."""

from datetime import UTC, date, datetime, time, timedelta

from assistant.dates import times
from assistant.dates.amounts import after, is_elapsed, length
from assistant.dates.days import DAY_SLOTS, find_day, names_day, next_weekday, without
from assistant.dates.lexicon import Parts
from assistant.dates.values import Doubt

_BACKWARDS = "The end is not after the start. Check both."
_UNCLEAR = "The end is not clear. Write it like “3 to 5 May” or “3 May 18:00 to 5 May 12:00”."
_LONGEST_WITHOUT_A_YEAR = timedelta(300)


def find_end(parts: Parts, start: date, now: datetime) -> date | None:
    """Of the same kind as `start`: a time, or the last day of an all-day event."""
    ends = parts.keys() & {"end_clock", "duration", "last", "until"}
    if not ends:
        return None
    if len(ends) > 1:
        raise Doubt(_UNCLEAR)
    if isinstance(start, datetime):
        return _end_time(parts, start, now)
    return _last_day(parts, start, now.date())


def find_limit(parts: Parts, start: date, now: datetime) -> tuple[str, Parts]:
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
        return times.at(start, times.end_time(until["clock"], start.hour * 60 + start.minute))
    day = _day_from(until, start.date(), now.date()) if names_day(until) else start
    end = times.at(day, times.start_times(until)[0])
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
