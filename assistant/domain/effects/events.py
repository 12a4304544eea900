"""New events."""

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
