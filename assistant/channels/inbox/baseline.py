"""What the inbox already holds at `init` is neither run nor swept."""

from contextlib import suppress

from assistant.channels.inbox.reading import dropped_note, lines_of, read_note
from assistant.channels.inbox.watching import inbox_notes
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.vault.names import conflict_original


def note_what_is_there(context: Context) -> int:
    """Only the first call does anything: later lines are requests. Returns how much it found."""
    ledger = context.ledger
    with ledger.transaction():
        if ledger.marks.get("inbox:noted") or ledger.jottings.any():
            return 0
        for path in inbox_notes(context):
            with suppress(AssistantError):  # named on Status.md at the first run
                _note(context, path)
        ledger.marks.set("inbox:noted", True)
    return ledger.jottings.count_untaken()


def _note(context: Context, path: str) -> None:
    inbox, jottings = context.settings.paths.inbox, context.ledger.jottings
    text = read_note(context.vault, path)
    if path == inbox:
        for _, jot in lines_of(text):
            jottings.add(inbox, jot.identity, None)
    elif conflict_original(path) == inbox:
        for _, jot in lines_of(text):
            if not jottings.latest_with(jot.identity):
                jottings.add(inbox, jot.identity, None, "copy")
    elif dropped := dropped_note(path, text):
        jottings.add(path, dropped.identity, None)
