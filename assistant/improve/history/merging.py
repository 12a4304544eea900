"""Making a change in a note that has been edited since."""

from assistant.improve.history.notes import NoteChange
from assistant.vault.hunks import changes, contents
from assistant.vault.lines import split_lines
from assistant.vault.revert import revert


class Conflict(Exception):
    """The same lines, or the same note's existence, were changed on both sides."""


def applied(change: NoteChange, text: str | None) -> str | None:
    """The note with the change made, and with everything else that it has gained or lost."""
    if text in (change.before, change.after):
        return change.after
    if text is None or change.before is None or change.after is None:
        raise Conflict
    # `revert` is our only three-way merge, so the change is applied by reverting its opposite.
    opposite = changes(change.after, change.before)
    merged, kept = revert(text, opposite)
    brought = {line for hunk in opposite for line in contents(hunk["removed"]) if line.strip()}
    is_made_already = merged == text and brought
    if (kept and not is_made_already) or not brought <= set(contents(split_lines(merged))):
        raise Conflict
    return merged
