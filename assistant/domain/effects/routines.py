"""Effects on routines, and on when the owner hears from us."""

from datetime import date

from assistant.domain.effects import Effect


class PutRoutine(Effect):
    is_owners_alone = True

    kind: str = "put_routine"
    name: str
    schedule: str
    """Words or an RRULE, as the note will hold them."""
    request: str
    zone: str | None = None
    paused: bool = False
    replace: bool = False
    """Whether it may take the place of the routine with this name."""


class StaySilent(Effect):
    """A background request has nothing to say. It is that request's only effect."""

    is_silence = True

    kind: str = "stay_silent"


class SetAway(Effect):
    is_owners_alone = True

    kind: str = "set_away"
    until: date | None
    """The day of the owner's return. None: they are back."""
