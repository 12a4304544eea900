"""Writing notes so that a repeat changes nothing and every change can be taken back."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from assistant.context import Context
from assistant.delivery.todo_history import expect_ours, observe
from assistant.domain.digest import digest
from assistant.ledger.journal import Write
from assistant.vault.revert import changes, revert
from assistant.vault.todo_list import parse_tasks


@dataclass(frozen=True)
class Writer:
    """Each key writes to each note at most once."""

    context: Context
    request: str | None
    key: str
    now: datetime

    def has_written(self, path: str) -> bool:
        """After a crash, only the note itself can tell whether an intended write was made."""
        write = self.context.ledger.journal.find(self.key, path)
        if write is None or write.state != "intended":
            return write is not None
        text = self.context.vault.read(path)
        if text is None:
            return False
        if write.created or digest(text) == write.after_digest:
            return True
        return revert(text, write.hunks)[0] != text

    def create(self, path: str, text: str) -> None:
        if not self.has_written(path):
            self._write(Write(self.key, path, digest(text), [], created=True), None, text)

    def edit(self, path: str, change: Callable[[str], str], *, start: str = "") -> None:
        """A missing note begins as `start`, which undo leaves in place."""
        if self.has_written(path):
            return
        found = self.context.vault.read(path)
        before = start if found is None else found
        after = change(before)
        if after == before:
            return
        if path == self.context.settings.paths.todo:
            self._claim_tasks(before, after)
        hunks = changes(before, after)
        self._write(Write(self.key, path, digest(after), hunks, created=False), found, after)

    def _write(self, write: Write, before: str | None, after: str) -> None:
        journal = self.context.ledger.journal
        journal.intend(write, self.request, before, self.now)
        put(self.context, write.path, after, expected=before)
        journal.settle(write, "written")

    def _claim_tasks(self, before: str, after: str) -> None:
        old = {task.raw for task in parse_tasks(before)}
        new = {task.raw: task.ref for task in parse_tasks(after) if task.raw not in old}
        self.context.ledger.task_history.note_ours(new, self.now)


def put(context: Context, path: str, text: str, *, expected: str | None) -> None:
    if path == context.settings.paths.todo:
        observe(context, expected, context.clock.now())
        expect_ours(context, text)
    context.vault.write(path, text, expected=expected)
    context.changes.touch(path)
