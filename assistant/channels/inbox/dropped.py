"""Telling a dropped file that is new from one that was renamed or shortened."""

from collections.abc import Container
from datetime import datetime

from assistant.channels.inbox.reading import Jot
from assistant.context import Context
from assistant.ledger.jottings import Jotting

# Sync renames by deleting and creating, and may take a while between the two.
_RENAME_SECONDS = 3600


def is_known(context: Context, path: str, jot: Jot) -> bool:
    """Whether the note asks for nothing new. The ledger follows it to its name and wording."""
    jottings = context.ledger.jottings
    twin = jottings.latest_with(jot.identity)
    for old in jottings.present(path):
        if _is_part(jot, old.text):
            if not twin:
                jottings.add(path, jot.identity, old.request, "copy")
            return True
    if twin and _has_moved(context, twin):
        jottings.move(twin, "present", path)
        return True
    return False


def is_known_recording(context: Context, path: str, identity: str) -> bool:
    """One that a note embeds is kept as a "copy"."""
    jottings = context.ledger.jottings
    seen = [*jottings.present(path), *jottings.absent(path, identity)]
    if any(old.text == identity and old.place != "gone" for old in seen):
        return True
    if (twin := jottings.latest_with(identity)) and _has_moved(context, twin):
        jottings.move(twin, twin.place, path)
        return True
    return False


def _has_moved(context: Context, twin: Jotting) -> bool:
    return twin.place in ("present", "copy") and not context.vault.signature(twin.path)


def forget_deleted(context: Context, existing: Container[str], now: datetime) -> None:
    """Once a note has been gone for a while, the same words in a note are a request again."""
    ledger = context.ledger
    missing = ledger.marks.get("inbox:missing") or {}
    with ledger.transaction():
        for path, since in missing.items():
            if now.timestamp() - since > _RENAME_SECONDS:
                ledger.jottings.forget_note(path)
        notes = set(ledger.jottings.paths()) - {context.settings.paths.inbox}
        absent = {p: missing.get(p, now.timestamp()) for p in notes if p not in existing}
        ledger.marks.set("inbox:missing", absent or None)


def _is_part(jot: Jot, whole: str) -> bool:
    """Nothing but lines or an ending were deleted, and deleting cancels nothing."""
    position = 0
    for line in f"{jot.words}\n{jot.foreign}".split("\n"):
        words = " ".join(line.split())
        if (position := whole.find(words, position)) < 0:
            return False
        position += len(words)
    return True
