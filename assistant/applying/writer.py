"""Writing notes so that a repeat changes nothing and every change can be taken back."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from assistant.applying.todo_history import note_our_write
from assistant.context import Context
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError, Unavailable
from assistant.ledger.journal import DELETED, Write
from assistant.vault.hunks import changes
from assistant.vault.revert import revert
from assistant.vault.store import check_properties

# A download empties the note before it fills it. After this pause, the write sees that it did.
_DOWNLOAD_SECONDS = 0.5


@dataclass(frozen=True)
class Writer:
    """Each key writes to each note at most once. The key is an effect's, or any unique name.

    `create` and `edit` look for an earlier write themselves. Before `put` and `swap`, a caller
    that can be repeated asks `has_written`.
    """

    context: Context
    request: str | None
    key: str
    now: datetime

    def has_written(self, path: str) -> bool:
        """After a crash, only the note itself can tell whether an intended write was made."""
        write = self.context.ledger.journal.find(self.key, path)
        if write is None or write.state != "intended":
            return write is not None
        self.context.vault.recover(path)
        text = self.context.vault.read(path)
        if text is None or write.after_digest == DELETED:
            return text is None and write.after_digest == DELETED
        if write.created or digest(text) == write.after_digest:
            return True
        return revert(text, write.hunks)[0] != text

    def create(self, path: str, text: str) -> None:
        if not self.has_written(path):
            self.put(path, None, text, created=True)

    def edit(self, path: str, change: Callable[[str], str], *, start: str = "") -> None:
        """A missing note begins as `start`, which undo leaves in place."""
        if self.has_written(path):
            return
        found = self.context.vault.read(path)
        if found is None and path in self.context.ledger.faults.names_in("doubtful"):
            raise Unavailable(f"It waits until it is clear where {path} has gone.")
        before = start if found is None else found
        after = change(before)
        if after != before:
            self.put(path, found, after, start=start)

    def replace(self, path: str, change: Callable[[str], str], *, version: str) -> None:
        """Like `edit`, for a change that would overwrite what the owner has written since.

        `version` is the digest of the note that was meant. If it is empty, any will do.
        """

        def checked(text: str) -> str:
            if version and digest(text) != version:
                raise AssistantError(f"{path} has changed meanwhile, and stays as it is.")
            return change(text)

        self.edit(path, checked)

    def put(
        self, path: str, found: str | None, text: str, *, start: str = "", created: bool = False
    ) -> None:
        """Writes if the note still holds `found`, which the journal keeps."""
        check_properties(path, found)
        self._write(path, found, text, start if found is None else found, created=created)

    def swap(self, path: str, found: str | None, text: str | None) -> None:
        """Like `put`, for a whole version, which may mend a broken one. None deletes the note."""
        if text == found:
            return
        if text is not None:
            self._write(path, found, text, found or "", created=found is None)
        elif found is not None:
            write = Write(self.key, path, DELETED, [], created=False)
            self.context.ledger.journal.intend(write, self.request, found, self.now)
            self.context.vault.delete(path, expected=found)
            self._settle(write)

    def _write(
        self, path: str, found: str | None, text: str, before: str, *, created: bool
    ) -> None:
        context = self.context
        if found == "":
            time.sleep(_DOWNLOAD_SECONDS)
        write = Write(
            self.key, path, digest(text), [] if created else changes(before, text), created
        )
        with context.ledger.transaction():
            if path == context.settings.paths.todo:
                note_our_write(context, before, text, self.now)
            # Of a batch, the version that stood on the disk is kept, and not each step.
            replaced = None if context.vault.is_held(path) else found
            context.ledger.journal.intend(write, self.request, replaced, self.now)
        context.vault.write(path, text, expected=found)
        context.vault.once_written(lambda: self._settle(write))

    def _settle(self, write: Write) -> None:
        self.context.changes.touch(write.path)
        self.context.ledger.journal.settle(write, "written")
