"""What the inbox already holds at `init` is neither run nor swept."""

import re
import zlib
from collections.abc import Container
from contextlib import suppress

from assistant.applying.copies import may_be_copy
from assistant.channels.inbox.reading import dropped_note, inbox_notes, lines_of, read_note
from assistant.channels.inbox.recordings import dropped_recordings, identity_of, is_embedded
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.ledger.marks import OLDER_TODO_COPIES
from assistant.vault.lines import split_lines
from assistant.vault.scanning import copies_of


def note_what_is_there(context: Context) -> int:
    """Returns how many jottings it found.

    Each configured path is noted only once: at a second `init`, new lines are requests.
    """
    ledger, paths = context.ledger, context.settings.paths
    with ledger.transaction():
        before, noted = ledger.jottings.count_untaken(), ledger.marks.get("inbox:places") or []
        for path in inbox_notes(context):
            place = paths.inbox if _is_inbox(context, path) else paths.inbox_folder
            if place not in noted and not ledger.jottings.present(path):
                _note_or_defer(context, path)
        if paths.inbox_folder not in noted:
            _note_recordings(context)
        if paths.todo not in noted:
            ledger.marks.set(OLDER_TODO_COPIES, copies_of(context.vault, paths.todo))
        places = {*noted, paths.inbox, paths.inbox_folder, paths.todo}
        ledger.marks.set("inbox:places", sorted(places))
        return ledger.jottings.count_untaken() - before


def catch_up(context: Context, path: str, text: str) -> None:
    """Notes the old part of a note that could not be read at `init`, and now can."""
    if (unread := context.ledger.marks.get(f"inbox:unread:{path}")) is not None:
        _note(context, path, text, set(unread) or None)
        context.ledger.marks.set(f"inbox:unread:{path}", None)


def _note_recordings(context: Context) -> None:
    for path in dropped_recordings(context):
        with suppress(AssistantError):
            if (identity := identity_of(context, path)) and not is_embedded(context, path):
                context.ledger.jottings.add(path, identity, None)


def _note_or_defer(context: Context, path: str) -> None:
    try:
        _note(context, path, read_note(context.vault, path))
    except AssistantError:  # named on Status.md at the first run
        try:
            lines = context.vault.path(path).read_bytes().splitlines()
        except (OSError, AssistantError):
            lines = []
        context.ledger.marks.set(f"inbox:unread:{path}", [*set(map(_fingerprint, lines))])


def _note(context: Context, path: str, text: str, only: Container[int] | None = None) -> None:
    inbox, jottings = context.settings.paths.inbox, context.ledger.jottings
    if not _is_inbox(context, path):
        if dropped := dropped_note(path, text):
            jottings.add(path, dropped.identity, None)
        return
    source = split_lines(text)
    for item, jot in lines_of(text):
        if only is None or _fingerprint(source[item.start].encode()) in only:
            if path == inbox:
                jottings.add(inbox, jot.identity, None)
            elif not jottings.latest_with(jot.identity):
                jottings.add(inbox, jot.identity, None, "copy")


def _is_inbox(context: Context, path: str) -> bool:
    return path == context.settings.paths.inbox or may_be_copy(path, context.settings.paths.inbox)


def _fingerprint(line: bytes) -> int:
    """Of the ASCII letters and digits, which stay when a note is saved in another encoding."""
    return zlib.crc32(re.sub(rb"\W", b"", line))
