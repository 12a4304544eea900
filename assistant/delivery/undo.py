"""Taking back what a request wrote, while keeping what the owner has changed since."""

from assistant.context import Context
from assistant.delivery.writer import put
from assistant.domain.digest import digest
from assistant.ledger.journal import Write
from assistant.vault.revert import revert


def take_back(context: Context, request: str) -> list[str]:
    """Returns what was kept because the owner changed it. A second call changes nothing."""
    ledger = context.ledger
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
        context.changes.touch(write.path)
        return []
    reverted, kept = revert(text, write.hunks)
    if reverted != text:
        put(context, write.path, reverted, expected=text)
    return kept
