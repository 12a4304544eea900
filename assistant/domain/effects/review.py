"""The review of how the assistant works, and what comes of one."""

from datetime import datetime
from typing import Literal

from assistant.domain.effects import Chore, Effect
from assistant.domain.value import Value

DAILY_SHARE = 0.1
"""Of the daily budget, for all of a day's reviews together."""

Gate = Literal["scope", "repeat", "vote", "applier", "verification", "replay", "owner"]


class Review(Chore):
    kind: str = "review"
    since: datetime | None = None
    """Where its evidence begins. None: a week ago."""
    remark: str = ""
    """What the owner says should be better."""


class Edit(Value):
    note: str
    old: str = ""
    """Text that the note holds exactly once. Empty: `new` is appended."""
    new: str = ""


class Change(Value):
    summary: str
    """The proposal, as the voters read it."""
    reason: str
    edit: Edit


class Revise(Effect):
    """All that one review accepted."""

    kind: str = "revise"
    changes: tuple[Change, ...]
    read: dict[str, str]
    """The digest of each note's text as the review read it, by path."""


class Reject(Effect):
    kind: str = "reject_change"
    note: str
    summary: str
    gate: Gate
    reason: str
    wording: str = ""
    """The text that the applier wrote for it, if it got that far."""
    is_final: bool = True
    """False where a model's reply could not be read, which says nothing about the proposal."""


class ShowRejections(Effect):
    kind: str = "show_rejections"
