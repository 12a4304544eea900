"""What a request has really changed. The journal knows, whatever a model or a receipt says."""

from assistant.ledger import Ledger
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record

NOTHING_CHANGED = "Nothing was changed."


def changed_notes(ledger: Ledger, record: Record) -> list[str]:
    """In all its rounds, without its reports and without what was taken back since."""
    receipts = [(row.effect, row.receipt) for row in ledger.effects.of(record.id) if row.receipt]
    reports = {record.note, *(receipt.note for effect, receipt in receipts if effect.holds_answer)}
    written = (write.path for write in ledger.journal.of(record.id) if write.state != "undone")
    restored = (path for _, receipt in receipts for path in receipt.restored)
    return [path for path in dict.fromkeys([*written, *restored]) if path not in reports]


def had_no_effect(ledger: Ledger, record: Record, rows: list[EffectRow]) -> bool:
    """Whether a model worked on it and left nothing but words. `rows` are those of its round."""
    if not record.model or record.chore:
        return False
    return all(map(_is_idle, rows)) and not changed_notes(ledger, record)


def _is_idle(row: EffectRow) -> bool:
    """Whether it did nothing that the journal would not show.

    An effect whose receipt names no note acts elsewhere, as a ping or a question does.
    """
    if row.effect.holds_answer or row.state in ("failed", "dropped"):
        return True
    names_note = bool(row.receipt and row.receipt.note)
    return row.state == "applied" and names_note and not row.effect.is_result
