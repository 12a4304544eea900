"""What code requires of an edit, whatever the models have agreed on."""

from assistant.domain.errors import AssistantError
from assistant.improve.review.revising import Edit
from assistant.vault.editing import edited
from assistant.vault.instructions import INSTRUCTION_BYTES, read_instructions
from assistant.worker.money.named_cap import named_cap
from assistant.worker.run import Run

EDIT_CHARACTERS = 600


def verified(run: Run, note: str, text: str, edit: Edit) -> str:
    """The text of `note` after the edit. Raises AssistantError with what is wrong."""
    if edit.note != note:
        raise AssistantError("The edit is to another file than the one that was voted on.")
    if max(len(edit.old), len(edit.new)) > EDIT_CHARACTERS:
        raise AssistantError(f"The edit is longer than {EDIT_CHARACTERS} characters.")
    after = edited(text, edit.old, edit.new)
    was, now = read_instructions(text), read_instructions(after)
    if now == was:
        raise AssistantError("The edit changes nothing that a model reads.")
    if not now and note != run.settings.paths.instructions:
        raise AssistantError("A skill or a routine with no text could not be read.")
    if len(now.encode()) > max(INSTRUCTION_BYTES, len(was.encode())):
        raise AssistantError(f"The text would grow past {INSTRUCTION_BYTES:,} bytes.")
    if routine := run.ledger.routines.at(note):
        if edit.old not in routine.request:
            raise AssistantError("Of a routine, only the request may change.")
        if named_cap(was) != named_cap(now):
            raise AssistantError("The edit changes what the routine may spend.")
    return after
