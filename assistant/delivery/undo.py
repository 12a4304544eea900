"""Taking back what a request wrote, while keeping what the owner has changed since."""

from assistant.context import Context
from assistant.delivery.superseding import note_owners_edits
from assistant.delivery.writer import rewrite
from assistant.domain.digest import digest
from assistant.ledger.journal import Write
from assistant.vault.revert import revert


def take_back(context: Context, request: str) -> list[str]:
    """Returns what was kept because the owner changed it. A second call changes nothing."""
    ledger = context.ledger
    note_owners_edits(context, request)
    kept = []
    for write in reversed(ledger.journal.of(request)):
        if write.state != "undone":
            kept += _take_back(context, write)
            ledger.journal.settle(write, "undone")
    ledger.effects.move(request, "applied", "undone")
    return kept


def _take_back(context: Context, write: Write) -> list[str]:
    text = context.vault.read(write.path)
    if text is None:
        return []
    untouched = digest(text) == write.after_digest
    if write.created:
        if not untouched:
            return [write.path]
        context.vault.delete(write.path, expected=text)
        context.ledger.events.remove(write.path)  # at once, or a due reminder would still ring
        context.changes.touch(write.path)
        return []
    reverted, kept = revert(text, write.hunks)
    if reverted != text:
        rewrite(context, write.path, text, reverted)
    return kept
