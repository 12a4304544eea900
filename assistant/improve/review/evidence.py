"""What the ledger knows about how requests went."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from assistant.domain.request import State
from assistant.ledger import Ledger
from assistant.ledger.requests import Record

Sign = Literal["failure", "correction", "undo"]

_LOOKED_AT = 200


@dataclass(frozen=True)
class Evidence:
    record: Record
    sign: Sign | None
    """What shows that something went wrong. A follow-up bears the sign of a correction."""


def gather(ledger: Ledger, since: datetime) -> list[Evidence]:
    """Newest first. What a rule answered says nothing about a model's instructions."""
    records = ledger.reviews.conversations(since, _LOOKED_AT)
    return [Evidence(record, _sign(ledger, record)) for record in records]


def was_left_standing(ledger: Ledger, record: Record) -> bool:
    """Whether it went well, for all that the owner has said since."""
    is_corrected = ledger.reviews.is_followed_up(record) and not _asked(ledger, record.id)
    return record.state == State.DONE and not is_corrected and not _sign(ledger, record)


def _sign(ledger: Ledger, record: Record) -> Sign | None:
    states = {row.state for row in ledger.effects.of_round(record.id, record.round)}
    if record.state == State.FAILED:
        return "failure"
    if "undone" in states:
        return "undo"
    if "dropped" in states or (record.parent and not _asked(ledger, record.parent)):
        return "correction"
    return None


def _asked(ledger: Ledger, id: str) -> bool:
    """The follow-up of a question is its answer, and no correction."""
    return any(row.effect.is_question for row in ledger.effects.of(id))
