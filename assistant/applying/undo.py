"""Taking back what a request wrote, while keeping what the owner has changed since."""

from assistant.applying.superseding import note_kept, note_owners_edits
from assistant.applying.writer import Writer
from assistant.context import Context
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError
from assistant.ledger.journal import DELETED, Write, undo_key
from assistant.ledger.sealing import is_sealed
from assistant.vault.hunks import version_of
from assistant.vault.revert import revert
from assistant.vault.todo_list import parse_tasks


def take_back(context: Context, request: str) -> list[str]:
    """Returns what was kept because the owner changed it. A second call changes nothing."""
    ledger = context.ledger
    note_owners_edits(context, request)
    kept = []
    for write in reversed(ledger.journal.of(request)):
        if write.state != "undone":
            writer = Writer(context, None, undo_key(request), context.clock.now())
            if stays := _take_back(context, write, writer):
                note_kept(ledger, request, write)
            kept += stays
            ledger.journal.settle(write, "undone")
    ledger.effects.move(request, "applied", "undone")
    return kept


def require_undoable(context: Context, request: str) -> None:
    """The journal holds a secret only as its seal, which must never get into a note."""
    journal = context.ledger.journal
    for write in journal.of(request):
        lost = [line for hunk in write.hunks for line in hunk["removed"]]
        if write.after_digest == DELETED:
            lost.append(journal.text_before(write))
        if write.state != "undone" and any(map(is_sealed, lost)):
            raise AssistantError(
                f"{request} cannot be undone: what it changed in {write.path} held a secret that"
                " has been replaced since, and is not kept. Nothing was changed."
            )


def _take_back(context: Context, write: Write, writer: Writer) -> list[str]:
    text = context.vault.read(write.path)
    if write.after_digest == DELETED:
        before = context.ledger.journal.text_before(write)
        if text is None:
            writer.swap(write.path, None, before)
        return [] if text in (None, before) else [write.path]
    if text is None:
        return []
    untouched = digest(text) == write.after_digest
    if write.created:
        if not untouched:
            return [write.path]
        writer.swap(write.path, text, None)
        context.ledger.events.remove(write.path)  # at once, or a due reminder would still ring
        return []
    reverted, kept = revert(text, write.hunks)
    if reverted != text:
        (writer.swap if untouched else writer.put)(write.path, text, reverted)
    if write.hunks and version_of(reverted) == write.hunks[0]["before"]:
        return []
    return [line for line in kept if not _is_gone(line, reverted)]


def _is_gone(line: str, text: str) -> bool:
    """The owner deleted the task, or an undo that was cut off did. Either way nothing is kept."""
    return any(task.block_id and task.block_id not in text for task in parse_tasks(line))
