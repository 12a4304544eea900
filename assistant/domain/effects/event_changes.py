"""Effects on events that exist."""

from datetime import datetime

from assistant.domain.effects import Effect
from assistant.domain.value import Moment


class ChangeEvent(Effect):
    """Times are the owner's. Fields left at None stay as they are."""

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
    kind: str = "snooze"
    until: datetime
    request: str | None = None
    """The one that set the reminder. None: whichever rang last."""
