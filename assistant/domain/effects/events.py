"""Effects on events and reminders."""

from datetime import datetime

from assistant.domain.effects import Effect
from assistant.domain.value import Moment


class AddEvent(Effect):
    """An event, or with `remind` a reminder. A `start` without a time means all day."""

    kind: str = "add_event"
    title: str
    start: Moment
    end: Moment | None = None
    """For an all-day event, its last day."""
    zone: str | None = None
    """An IANA name. None: the owner's zone."""
    repeat: str | None = None
    """An RFC 5545 rule, such as "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"."""
    location: str = ""
    details: str = ""
    remind: bool = False
    calendar: str = "personal"


class ImportEvents(Effect):
    """Every event of the .ics files that came with the request."""

    brings_foreign_text = True

    kind: str = "import_events"
    calendar: str = "personal"


class ChangeEvent(Effect):
    """Times are the owner's. Fields left at None stay as they are."""

    done_in = "event_changes"
    verbatim = ("ref",)

    kind: str = "change_event"
    ref: str
    """The event's uid."""
    occurrence: Moment | None = None
    """The day or start of the one occurrence that is meant. None: the whole event."""
    cancel: bool = False
    start: Moment | None = None
    end: Moment | None = None
    repeat: str | None = None
    title: str | None = None
    location: str | None = None


class Snooze(Effect):
    done_in = "event_changes"

    kind: str = "snooze"
    until: datetime
    request: str | None = None
    """The one that set the reminder. None: whichever rang last."""
