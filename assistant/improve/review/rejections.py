"""Every change that was turned down: by one of a review's gates, or by the owner."""

from collections.abc import Iterator
from dataclasses import dataclass

from assistant.domain.errors import AssistantError
from assistant.improve.review.rejecting import Reject
from assistant.improve.review.revising import Change, Edit, Revise
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.ledger.reviews import Decision
from assistant.recall.words import stems
from assistant.vault.store import Vault

_BY_OWNER = {"dropped": "You did not approve it.", "undone": "You undid it."}


@dataclass(frozen=True)
class Rejection:
    review: Record
    what: Reject

    def covers(self, note: str, words: str) -> bool:
        """The same words for the same note, in whatever order, case and inflection."""
        said = (set(stems(text)) for text in (self.what.summary, self.what.wording) if text)
        return note == self.what.note and set(stems(words)) in said


def rejections(ledger: Ledger, vault: Vault) -> Iterator[Rejection]:
    """Oldest first."""
    decisions = ledger.reviews.decisions()
    made = [change.edit for each in decisions if each.state == "applied" for change in _of(each)]
    for decision in decisions:
        if isinstance(decision.effect, Reject):
            yield Rejection(decision.review, decision.effect)
        for change in _of(decision):
            edit, reason = change.edit, _BY_OWNER.get(decision.state)
            if decision.state == "applied" and _was_taken_out(edit, made, vault):
                reason = "You took it out of the note."
            if reason:
                what = Reject(
                    note=edit.note,
                    summary=change.summary,
                    gate="owner",
                    reason=reason,
                    wording=edit.new,
                )
                yield Rejection(decision.review, what)


def _of(decision: Decision) -> tuple[Change, ...]:
    return decision.effect.changes if isinstance(decision.effect, Revise) else ()


def _was_taken_out(edit: Edit, made: list[Edit], vault: Vault) -> bool:
    """By hand or with `revert`, as opposed to by a later review."""
    later = (each.old for each in made[made.index(edit) + 1 :] if each.note == edit.note)
    if any(old and (_holds(old, edit.new) or _holds(edit.new, old)) for old in later):
        return False
    try:
        text = vault.read(edit.note) or ""
    except AssistantError:  # Status.md names a note that cannot be read
        return False
    return not _holds(text, edit.new) if edit.new else _holds(text, edit.old)


def _holds(text: str, part: str) -> bool:
    return " ".join(stems(part)) in " ".join(stems(text))
