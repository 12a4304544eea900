"""Events and reminders."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import calendars
from assistant.domain.effects import AddEvent
from assistant.worker.run import Run
from assistant.worker.tools.tool import Refusal, Tool, Words

# "Remind me now" names a minute that has already begun.
_GRACE = timedelta(minutes=5)


def add_event(
    run: Run,
    title: Words,
    start: str,
    end: str | None = None,
    remind: bool = False,
    repeat: str | None = None,
    location: str = "",
    details: str = "",
    zone: str | None = None,
) -> str:
    """Add a calendar event, or with remind a reminder that pings at start. Local times as
    2027-01-14T16:30; a date alone is all day. repeat: an RRULE. zone: only if not the owner's.
    """
    try:
        place = calendars.zone(zone) if zone else run.settings.zone
        rule = calendars.parse_rule(repeat) if repeat else None
        first, last = read_moment(start, place), read_moment(end, place) if end else None
        if remind and not isinstance(first, datetime):
            raise Refusal("A reminder needs a time of day. Use 09:00 if none was given.")
        calendars.Event("staged", title, _in(first, place), last and _in(last, place), rule)
    except calendars.CalendarError as error:
        raise Refusal(str(error)) from None
    if remind and not rule:
        _refuse_the_past(run, _in(first, place))
    event = AddEvent(
        title=title,
        start=first,
        end=last,
        zone=place.key if zone else None,
        repeat=rule,
        location=location,
        details=details,
        remind=remind,
    )
    return f"{run.stage(event)} It starts on a {first:%A}."


def read_moment(text: str, zone: ZoneInfo) -> date | datetime:
    """A day, or a wall time in the zone."""
    text = text.strip()
    try:
        if len(text) <= len("2027-01-14"):
            return date.fromisoformat(text)
        moment = datetime.fromisoformat(text)
        return (moment.astimezone(zone) if moment.tzinfo else moment).replace(tzinfo=None)
    except (ValueError, OverflowError):
        raise Refusal(f"{text!r} is not a date like 2027-01-14 or 2027-01-14T16:30.") from None


def _in(moment: date, zone: ZoneInfo) -> date:
    return moment.replace(tzinfo=zone) if isinstance(moment, datetime) else moment


def _refuse_the_past(run: Run, moment: date) -> None:
    """Judged by when it was written: a reminder that fell due while it waited still rings."""
    if isinstance(moment, datetime) and moment < run.record.written - _GRACE:
        raise Refusal(f"{moment:%A %Y-%m-%d %H:%M} is before the request was written.")


TOOLS = (Tool(add_event),)
