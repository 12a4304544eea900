"""The tools that add and change events and reminders."""

from dataclasses import replace
from datetime import date, datetime, timedelta

import calendars
from assistant.base.text import paragraphs
from assistant.features.calendar.changes import ChangeEvent, changed
from assistant.features.calendar.effects import (
    AddEvent,
    completed,
    event_of,
    find_duplicate,
    in_zone,
)
from assistant.features.calendar.imports import ImportEvents, files_of
from assistant.features.calendar.invitations import Invite
from assistant.features.calendar.listing import (
    CUES,
    READ_ONLY,
    events_meant,
    free_slots,
    list_events,
    public_text,
    ref_of,
)
from assistant.features.calendar.notes import summary
from assistant.features.calendar.table import DEFAULT_CALENDAR, EventTable
from assistant.features.conversation import find_recipients
from assistant.vault.privacy import is_private
from assistant.worker.offer import Preview
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words, read_moment

# "Remind me now" names a minute that has already begun.
_GRACE = timedelta(minutes=5)
# The effect is staged all the same, so that its receipt tells the owner.
_KNOWN = "This is there already, so nothing is added."


async def add_event(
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
    invite: list[str] | None = None,
) -> str:
    """Add an event, or with remind a reminder that pings at start. Local times as
    2027-01-14T16:30; a date alone is all day. repeat: an RRULE. zone: only if not the owner's.
    """
    place = calendars.zone(zone) if zone else None
    zone_at = (lambda _: place) if place else run.settings.zone_on
    rule = calendars.parse_rule(repeat) if repeat else None
    first, last = read_moment(start, zone_at), read_moment(end, zone_at) if end else None
    if remind and not isinstance(first, datetime):
        raise Refusal("A reminder needs a time of day. Use 09:00 if none was given.")
    event = AddEvent(
        title=title,
        start=first,
        end=last,
        zone=place.key if place else None,
        repeat=rule,
        location=location,
        details=details,
        remind=remind,
        calendar=calendar.strip() or DEFAULT_CALENDAR,
    )
    checked = event_of(event, "staged", place or run.settings.zone_on(first))
    if remind and not rule:
        _refuse_the_past(run, checked.start)
    if invite:
        return await _add_with_guests(run, event, checked, ",".join(invite))
    told = run.stage(event, f"It starts on a {first:%A}.")
    calendar = EventTable(run.ledger).calendar_named(event.calendar)
    duplicate = find_duplicate(run.ledger, run.vault, checked, calendar)
    if duplicate and not is_private(run, duplicate.path):
        is_same = completed(duplicate.event, checked) == duplicate.event
        return _KNOWN if is_same else f"{told} It is there already, so no second one is added."
    return told


async def _add_with_guests(run: Run, event: AddEvent, checked: calendars.Event, guests: str) -> str:
    if event.remind:
        raise Refusal("Nobody can be invited to a reminder.")
    found = await find_recipients(run, guests)
    if found.asked:
        return found.asked
    event = replace(event, attendees=(*found.addresses, *found.missing))
    if not found.owner:
        found.remarks.append("Your own address is not set up, so it asks for no answer.")
    when = summary(checked, event.title, run.clock.now())
    invitation = Invite(
        to=",".join(found.addresses),
        subject=" ".join(event.title.split()),
        body=paragraphs(when, event.location if event.location not in when else "", event.details),
        remark=" ".join(
            [*found.remarks, "The link has only the text, so send the .eml or attach the .ics."]
        ),
        event=event,
        organizer=found.owner,
    )
    run.stage(event)
    return run.stage(invitation, f"So is the invitation's draft. It is a {event.start:%A}.")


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
    if ref.startswith(READ_ONLY):
        raise Refusal(
            "That event is in an outside calendar of the owner's, which is read-only here."
            " Tell them to change it in their calendar app."
        )
    rows = (row for row in EventTable(run.ledger).current() if ref_of(row) == ref)
    if not (row := next((row for row in rows if public_text(run, row) is not None), None)):
        raise Refusal("No event has this ref. Take it from list_events.")
    zone_at = run.settings.zone_on
    one, first, last = (read_moment(t, zone_at) if t else None for t in (occurrence, start, end))
    zone = zone_at(first or last or one or run.clock.now())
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
    return run.stage(change, f"It starts on a {first:%A}." if first else "")


def import_events(run: Run, calendar: str = DEFAULT_CALENDAR) -> str:
    """Import all events of the .ics files that are attached to the request or linked in it."""
    files_of(run.ledger, run.record)
    run.taint()  # The notes that it makes hold a stranger's words.
    return run.stage(ImportEvents(calendar=calendar.strip() or DEFAULT_CALENDAR))


def _refuse_the_past(run: Run, moment: date) -> None:
    """Judged by when it was written: a reminder that fell due while it waited still rings."""
    if isinstance(moment, datetime) and moment < run.record.written - _GRACE:
        raise Refusal(f"{moment:%A %Y-%m-%d %H:%M} is before the request was written.")


TOOLS = (
    Tool(add_event, is_harmless=True, is_change=True),
    Tool(list_events, group="calendar", cues=CUES, is_harmless=True, source="listing"),
    Tool(change_event, group="calendar", cues=CUES, is_harmless=True, is_change=True),
    Tool(
        import_events,
        group="calendar",
        cues="ics, import, importier*",
        is_harmless=True,
        is_change=True,
    ),
    Tool(
        free_slots,
        group="calendar",
        source="listing",
        cues="""free, slot*, availab*, have time, find time, a time, fit in, frei, freie*,
            zeit, lücke*, passt, when could, when can, wann kann, wann könnte""",
        is_harmless=True,
    ),
)
PROMPT = (Preview("Some events, by ref; list_events has all", events_meant, ("change_event",)),)
