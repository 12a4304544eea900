"""What an effect makes of an event. Tools check with this, and delivery writes the result."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import calendars
from assistant.domain.effects.events import AddEvent, ChangeEvent
from calendars import CalendarError, Event
from calendars.clock import as_datetime, day_of, instant
from calendars.recurrence import matches
from calendars.rule import read_rule

_DAY = timedelta(days=1)


def added(effect: AddEvent, uid: str, home: ZoneInfo) -> Event:
    zone = calendars.zone(effect.zone) if effect.zone else home
    return Event(
        uid=uid,
        title=effect.title,
        start=in_zone(effect.start, zone),
        end=effect.end and in_zone(effect.end, zone),
        repeat=effect.repeat and calendars.parse_rule(effect.repeat),
        location=effect.location,
        description=effect.details,
        alarm=effect.remind,
    )


def changed(event: Event, change: ChangeEvent, home: ZoneInfo) -> Event | None:
    """None if it is cancelled as a whole. Raises CalendarError, which quotes none of its words."""
    start, end = (_placed(moment, event, home) for moment in (change.start, change.end))
    if change.occurrence:
        old = _occurrence(event, change.occurrence, home)
        if event.is_series:
            return _with_exception(event, change, old, None if change.cancel else start)
    if change.cancel:
        return None
    new = replace(
        event,
        title=change.title or event.title,
        location=change.location or event.location,
        start=start or event.start,
        end=end or (_end_after_move(event, start) if start else event.end),
        repeat=calendars.parse_rule(change.repeat) if change.repeat else event.repeat,
        skip=tuple(_retimed(skip, start) for skip in event.skip) if start else event.skip,
    )
    if start and not _rule_gives_start(new):
        raise CalendarError("The series' rule does not fall on that day. Give repeat too.")
    return new


def in_zone(moment: date, zone: ZoneInfo) -> date:
    return moment.replace(tzinfo=zone) if isinstance(moment, datetime) else moment


def _placed(moment: date | None, event: Event, home: ZoneInfo) -> date | None:
    """The event stays in its own zone, whose clock changes a series follows."""
    if not isinstance(moment, datetime):
        return moment
    return moment.replace(tzinfo=home).astimezone(as_datetime(event.start, home).tzinfo)


def _occurrence(event: Event, named: date, home: ZoneInfo) -> date:
    day = as_datetime(day_of(named), home)
    starts = [each.start for each in event.occurrences(day, day + _DAY)]
    if isinstance(named, datetime) and not event.all_day:
        starts = [start for start in starts if instant(start) == instant(in_zone(named, home))]
    elif len(starts) > 1:
        starts = [start for start in starts if instant(start, home) >= instant(day)]
    if len(starts) != 1:
        how = "more than once" if starts else "not"
        raise CalendarError(f"It does {how} take place on {named}. Give the day and time of one.")
    return starts[0]


def _with_exception(event: Event, change: ChangeEvent, old: date, new: date | None) -> Event:
    if not change.cancel and (not new or change.repeat or change.title or change.location):
        raise CalendarError("One occurrence can only move. Else cancel it and add an event.")
    if new and change.end and change.start:
        length = (event.end - event.start) if event.end else timedelta(hours=not event.all_day)
        if type(change.end) is not type(change.start) or change.end - change.start != length:
            raise CalendarError("One occurrence keeps its length. Else cancel it and add an event.")
    skip = tuple(each for each in (*event.skip, old) if each != new)
    also = tuple(each for each in (*event.also, new) if each and each != old)
    moved = replace(event, skip=skip, also=also)
    if new and day_of(new) in skip:
        raise CalendarError(f"The series skips all of {day_of(new)}. Add an event there instead.")
    return moved


def _end_after_move(event: Event, start: date) -> date | None:
    same_kind = isinstance(start, datetime) != event.all_day
    return start + (event.end - event.start) if event.end and same_kind else None


def _retimed(skip: date, start: date) -> date:
    """What was cancelled stays cancelled when the series moves to another hour."""
    if isinstance(skip, datetime) and isinstance(start, datetime):
        return datetime.combine(skip.date(), start.timetz())
    return day_of(skip)


def _rule_gives_start(event: Event) -> bool:
    first = as_datetime(event.start, None).replace(tzinfo=None)
    return not event.repeat or next(matches(read_rule(event.repeat), first)) == first
