"""Effects of the history of instructions, skills and routines. No tool offers them to a model."""

from assistant.domain.effects import Effect
from assistant.domain.value import Value


class NoteChange(Value):
    """A text of None: the note does not exist."""

    path: str
    before: str | None
    after: str | None


class ShowHistory(Effect):
    kind: str = "show_history"


class RevertChange(Effect):
    kind: str = "revert_change"
    change: str
    """Its id in the history."""


class PullChanges(Effect):
    kind: str = "pull_changes"
    commit: str
    """The remote's newest."""
    changes: tuple[NoteChange, ...]
