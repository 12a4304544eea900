"""Events and reminders."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import calendars
from assistant.schedule.effects.adding import AddEvent, added, in_zone
from assistant.schedule.effects.changing import ChangeEvent, changed
from assistant.schedule.effects.importing import ImportEvents, files_of
from assistant.schedule.event_index import DEFAULT_CALENDAR, calendar_named
from assistant.schedule.twins import completed, twin_of
from assistant.vault.privacy import is_private
from assistant.worker.context.fence import clip, fenced
from assistant.worker.reading import NOTE_BYTES
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words
from assistant.worker.tools import agenda
from assistant.worker.tools.free_time import free_slots

# "Remind me now" names a minute that has already begun.
_GRACE = timedelta(minutes=5)
_YEAR = timedelta(days=366)
# The effect is staged all the same, so that its receipt tells the owner.
_KNOWN = "This is there already, so nothing is added."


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
    calendar: str = DEFAULT_CALENDAR,
) -> str:
    """Add a calendar event, or with remind a reminder that pings at start. Local times as
    2027-01-14T16:30; a date alone is all day. repeat: an RRULE. zone: only if not the owner's.
    """
    place = calendars.zone(zone) if zone else run.settings.zone
    rule = calendars.parse_rule(repeat) if repeat else None
    first, last = read_moment(start, place), read_moment(end, place) if end else None
    if remind and not isinstance(first, datetime):
        raise Refusal("A reminder needs a time of day. Use 09:00 if none was given.")
    event = AddEvent(
        title=title,
        start=first,
        end=last,
        zone=place.key if zone else None,
        repeat=rule,
        location=location,
        details=details,
        remind=remind,
        calendar=calendar.strip() or DEFAULT_CALENDAR,
    )
    checked = added(event, "staged", place)
    if remind and not rule:
        _refuse_the_past(run, checked.start)
    told = run.stage(event)
    twin = twin_of(run.ledger, run.vault, checked, calendar_named(run.ledger, event.calendar))
    if twin and not is_private(run, twin.path):
        is_same = completed(twin.event, checked) == twin.event
        return _KNOWN if is_same else f"{told} It is there already, so no second one is added."
    return f"{told} It starts on a {first:%A}."


def list_events(
    run: Run,
    first: date | None = None,
    last: date | None = None,
    containing: str = "",
    open_foreign: bool = False,
) -> str:
    """List events and reminders with their refs, by default for a year from today. Those made
    from mail or web text are shown without their words unless open_foreign, after which changes
    need the owner's approval.
    """
    first = first or run.clock.now().date()
    last = last or min(first, date.max - _YEAR) + _YEAR
    lines = agenda.lines(run, first, last, containing, open_foreign)
    shown = clip("\n".join(lines), NOTE_BYTES, mark="[There are more. Narrow the list.]")
    return fenced("Events", shown) if shown else "None."


def change_event(
    run: Run,
    ref: Words,
    occurrence: str | None = None,
    cancel: bool = False,
    start: str | None = None,
    end: str | None = None,
    repeat: str | None = None,
    title: str | None = None,
    location: str | None = None,
) -> str:
    """Move, edit or cancel an event. Times are the owner's. A new start keeps the length.
    occurrence: the day of the one occurrence of a series to move or cancel; omit it for all.
    """
    if not (row := agenda.find(run, ref)):
        raise Refusal("No event has this ref. Take it from list_events.")
    zone = run.settings.zone
    one, first, last = (read_moment(t, zone) if t else None for t in (occurrence, start, end))
    change = ChangeEvent(
        ref=row.event.uid,
        occurrence=one,
        cancel=cancel,
        start=first,
        end=last,
        repeat=repeat,
        title=title,
        location=location,
    )
    if changed(row.event, change, zone) == row.event:
        return "It is so already, and nothing is changed. Say so."
    if first and row.event.alarm and (one or not row.event.is_series):
        _refuse_the_past(run, in_zone(first, zone))
    return run.stage(change) + (f" It starts on a {first:%A}." if first else "")


def import_events(run: Run, calendar: str = DEFAULT_CALENDAR) -> str:
    """Import all events of the .ics files that are attached to the request or linked in it."""
    files_of(run.ledger, run.record)
    run.taint()  # The notes that it makes hold a stranger's words.
    return run.stage(ImportEvents(calendar=calendar.strip() or DEFAULT_CALENDAR))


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


def _refuse_the_past(run: Run, moment: date) -> None:
    """Judged by when it was written: a reminder that fell due while it waited still rings."""
    if isinstance(moment, datetime) and moment < run.record.written - _GRACE:
        raise Refusal(f"{moment:%A %Y-%m-%d %H:%M} is before the request was written.")


TOOLS = (
    Tool(add_event, is_harmless=True, is_change=True),
    Tool(list_events, group="calendar", is_harmless=True),
    Tool(change_event, group="calendar", is_harmless=True, is_change=True),
    Tool(import_events, group="calendar", is_harmless=True, is_change=True),
    Tool(free_slots, group="calendar", is_harmless=True),
)
