"""Effects on routines, and on when the owner hears from us."""

from datetime import date, datetime
from typing import Literal

from assistant.domain.value import Value


class PutRoutine(Value):
    """Makes a routine, or replaces the one of that name."""

    kind: Literal["put_routine"] = "put_routine"
    name: str
    request: str
    rule: str
    """An RRULE."""
    start: datetime
    """Wall time. It gives the time of day, and the week that "every second" counts from."""
    zone: str | None = None
    replace: bool = False


class StaySilent(Value):
    """A background request has nothing to say. It is that request's only effect."""

    kind: Literal["stay_silent"] = "stay_silent"


class SetAway(Value):
    kind: Literal["set_away"] = "set_away"
    until: date | None
    """The day of the owner's return. None: they are back."""
