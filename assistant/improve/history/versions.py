"""Working out from the journal of writes what the notes held, step by step, and who did what.

So a change is told apart from the owner's edits even if both came while no daemon ran.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from assistant.domain.digest import digest
from assistant.improve.history.notes import Notes
from assistant.ledger.journal import DELETED, PastWrite
from assistant.vault.hunks import exact_lines


@dataclass(frozen=True)
class Version:
    notes: Notes
    writes: Sequence[PastWrite] = ()
    """Those that led to it, all for one request. Empty: the owner edited."""


def versions(writes: Sequence[PastWrite], present: Notes) -> list[Version]:
    """Oldest first. Around each request's version stand the owner's, which may change nothing."""
    found = [Version(notes := present)]
    for group in reversed(_by_request(writes)):
        last = {write.path: write for write in group}
        after = notes | {path: _text_after(write, notes.get(path)) for path, write in last.items()}
        notes = after | {write.path: write.before for write in reversed(group)}
        found += [Version(after, group), Version(notes)]
    return found[::-1]


def _by_request(writes: Sequence[PastWrite]) -> list[list[PastWrite]]:
    """A request that had to wait is one group still, unless another wrote its note meanwhile."""
    groups: list[list[PastWrite]] = []
    for write in writes:
        for group in reversed(groups):
            if group[0].cause == write.cause:
                group.append(write)
                break
            if any(other.path == write.path for other in group):
                groups.append([write])
                break
        else:
            groups.append([write])
    return groups


def _text_after(write: PastWrite, later: str | None) -> str | None:
    """The journal does not hold a new note's text. The next that is known stands in for it."""
    if write.after_digest == DELETED:
        return None
    lines = exact_lines(write.before or "")
    for hunk in write.hunks:
        lines[hunk["at"] : hunk["at"] + len(hunk["removed"])] = hunk["added"]
    return text if digest(text := "".join(lines)) == write.after_digest else later
