"""Recording a change that a review turned down."""

from typing import Literal

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt

Gate = Literal["scope", "repeat", "vote", "applier", "verification", "replay", "owner"]

_WHO: dict[Gate, str] = {
    "scope": "as out of bounds",
    "repeat": "as a repeat",
    "vote": "by the voters",
    "applier": "by the applier",
    "verification": "by the checks",
    "replay": "by the replay",
    "owner": "by you",
}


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


class RejectHandler(Handler[Reject]):
    """The effect's own row is the record, and its receipt goes into the log."""

    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return in_words(self.effect)

    def is_safe_if_tainted(self) -> bool:
        return True


def in_words(reject: Reject) -> str:
    """One line of plain text."""
    verb = "Rejected" if reject.is_final else "Put aside"
    return f"{verb} {_WHO[reject.gate]}: “{reject.summary}” ({reject.note}). {reject.reason}"
