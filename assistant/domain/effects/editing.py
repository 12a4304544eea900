"""Effects on the owner's own notes."""

from assistant.domain.effects import Effect


class CreateNote(Effect):
    verbatim = ("path",)

    kind: str = "create_note"
    path: str
    body: str


class EditNote(Effect):
    verbatim = ("path", "old")

    kind: str = "edit_note"
    path: str
    old: str = ""
    """Text that the note holds exactly once. Empty: `new` is appended."""
    new: str = ""
