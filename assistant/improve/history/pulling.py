"""Taking the remote's changes into the vault. No tool offers this."""

from difflib import unified_diff

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.improve.history.merging import Conflict, applied
from assistant.improve.history.notes import NoteChange, in_words, is_versioned
from assistant.improve.history.repository import ID_LENGTH
from assistant.vault.privacy import is_private


class PullChanges(Effect):
    kind: str = "pull_changes"
    commit: str
    """The remote's newest."""
    changes: tuple[NoteChange, ...]


class PullChangesHandler(Handler[PullChanges]):
    def apply(self, writer: Writer) -> Receipt:
        wanted = tuple(c for c in self.effect.changes if is_versioned(self.paths, c.path))
        conflicts = [said for change in wanted if (said := self._take(change, writer))]
        return Receipt(text=" ".join([f"The remote {in_words(wanted)}.", *conflicts]))

    def describe(self) -> str:
        return "; ".join(f"{in_words((c,))}: {_spelled_out(c)}" for c in self.effect.changes)

    def _take(self, change: NoteChange, writer: Writer) -> str:
        """Returns what became of a conflict. The vault's version stays in force."""
        if writer.has_written(change.path):
            return ""
        found, why = self.context.vault.read(change.path), "was changed here too"
        try:
            if found not in (None, change.after) and is_private(self.context, change.path):
                why = "is private"
                raise Conflict
            writer.swap(change.path, found, applied(change, found))
        except Conflict:
            if change.after is None:
                return f"{change.path} stays, as it {why}."
            copy = f"{change.path[:-3]} (conflicted copy {self.effect.commit[:ID_LENGTH]}).md"
            writer.create(copy, change.after)
            return f"{change.path} {why}, so the remote's version is in {copy}."
        return ""


def _spelled_out(change: NoteChange) -> str:
    lines = unified_diff((change.before or "").splitlines(), (change.after or "").splitlines(), n=0)
    edits = (line for line in list(lines)[2:] if line[0] in "+-" and line[1:].strip())
    return ", ".join(f"{'adds' if line[0] == '+' else 'drops'} “{line[1:]}”" for line in edits)
