"""Effects on events that exist."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field, NaiveDatetime

from assistant.domain.value import Value

# Stored as ISO text, where a day stays a day and midnight stays a time.
Moment = Annotated[date, Field(strict=True)] | NaiveDatetime


class ChangeEvent(Value):
    """Times are the owner's. Fields left at None stay as they are."""

    kind: Literal["change_event"] = "change_event"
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


class Snooze(Value):
    kind: Literal["snooze"] = "snooze"
    until: AwareDatetime
    request: str | None = None
    """The one that set the reminder. None: whichever rang last."""
