"""Creating and editing the owner's own notes. The destination is checked again at the write."""

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import shorten
from assistant.ledger.origins import edit_item
from assistant.vault.editing import edited
from assistant.vault.inert import inert
from assistant.vault.names import wikilink
from assistant.vault.places import real_path, require_owners_note, spelled_as_in
from assistant.vault.properties import with_properties


class CreateNote(Effect):
    verbatim = ("path",)

    kind: str = "create_note"
    path: str
    body: str


class CreateNoteHandler(Handler[CreateNote]):
    def apply(self, writer: Writer) -> Receipt:
        vault = self.context.vault
        path = spelled_as_in(vault, self.effect.path)
        if not writer.has_written(path):
            require_owners_note(vault, self.paths, path)
            if vault.signature(path):
                raise AssistantError(f"{path} exists already, and was left as it is.")
            # The property keeps the taint with the note when the owner moves it.
            properties = {"request": self.record.id if self.record.tainted else None}
            self.ledger.origins.record(self.record.id, path, real_path(vault, path))
            writer.create(path, with_properties(properties, f"{inert(self.effect.body)}\n"))
        return Receipt(text=f"Note created: {wikilink(path)}", note=path)

    def describe(self) -> str:
        return f"Create the note {self.effect.path}: “{self.effect.body}”"


class EditNote(Effect):
    verbatim = ("path", "old")

    kind: str = "edit_note"
    path: str
    old: str = ""
    """Text that the note holds exactly once. Empty: `new` is appended."""
    new: str = ""


class EditNoteHandler(Handler[EditNote]):
    def apply(self, writer: Writer) -> Receipt:
        path = self.effect.path
        writer.edit(path, self._edited)
        change = shorten(self.effect.new, 80) or f"removed {shorten(self.effect.old, 80)}"
        return Receipt(text=f"Note edited: {wikilink(path)} ({change})", note=path)

    def describe(self) -> str:
        edit = self.effect
        if not edit.old:
            return f"Append to {edit.path}: “{edit.new}”"
        return f"In {edit.path}, replace “{edit.old}” with “{edit.new}”"

    def is_safe_if_tainted(self) -> bool:
        """Not a note of the same name that the owner wrote after ours was undone."""
        path = self.effect.path
        maker = self.ledger.origins.of(path)
        writes = self.ledger.journal.of(maker.id) if maker else []
        stands = any(w.path == path and w.created and w.state != "undone" for w in writes)
        return stands and self.made_in_this_thread(path)

    def _edited(self, text: str) -> str:
        vault, edit = self.context.vault, self.effect
        require_owners_note(vault, self.paths, edit.path)
        if not vault.signature(edit.path):
            raise AssistantError(f"{edit.path} is gone, so it was not edited.")
        try:
            after = edited(text, edit.old, edit.new)
        except AssistantError as error:
            raise AssistantError(f"{edit.path} was not edited.", fix=str(error)) from None
        if self.record.tainted:
            self.ledger.origins.record(self.record.id, edit_item(real_path(vault, edit.path)))
        return after
