"""A small record of how a write changed a note, from which `revert` can take it back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice
from typing import TypedDict

from assistant.domain.digest import digest
from assistant.vault.lines import BOM, shared_start, split_lines, without_ending

_CONTEXT = 3
_CANDIDATES = 5


class Hunk(TypedDict):
    """Plain JSON. `removed` and `added` are exact; the other lines have no endings."""

    at: int
    """Where `added` starts in the note as it was written."""
    removed: list[str]
    added: list[str]
    above: list[str]
    """Nearest first, as is `below`."""
    below: list[str]
    copies: dict[str, int]
    """How often each changed line stood in the note before, if it did."""
    before: str
    after: str
    """The `version_of` the whole note."""


@dataclass
class OurLine:
    text: str
    replaced: str | None = None
    """The line that stood in its place."""
    moved_from: str | None = None
    """How it read where it stood before."""
    now_at: int | None = None
    """For `revert` to fill in. None if the line is gone, changed, or has to stay."""


@dataclass
class Edit:
    """A hunk, interpreted. `removed` leaves out the lines that were replaced in place."""

    at: int
    removed: list[str]
    added: list[OurLine]
    above: list[str]
    below: list[str]


def changes(before: str, after: str) -> list[Hunk]:
    skipped, old, new = _around_the_change(before, after)
    differences = list(_differences(old, new))
    copies = _copies(before, [line for out, into in differences for line in old[out] + new[into]])
    digests = version_of(before), version_of(after)
    texts = list(map(without_ending, old))
    return [
        Hunk(
            at=skipped + added.start,
            removed=old[removed],
            added=new[added],
            above=texts[max(removed.start - _CONTEXT, 0) : removed.start][::-1],
            below=texts[removed.stop : removed.stop + _CONTEXT],
            copies={
                x: copies[x] for x in map(without_ending, old[removed] + new[added]) if copies[x]
            },
            before=digests[0],
            after=digests[1],
        )
        for removed, added in differences
    ]


def read_edits(hunks: Sequence[Hunk]) -> list[Edit]:
    """Tells which of the added lines were moved there, and which took the place of another."""
    edits = [_edit(hunk) for hunk in hunks]
    leaving = Counter(text for edit in edits for text in edit.removed if text.strip())
    for line in (line for edit in edits for line in edit.added):
        if leaving[line.text]:
            leaving[line.text] -= 1
            line.moved_from = line.text
    moved = {line.moved_from for edit in edits for line in edit.added}
    for edit in edits:
        for text in [text for text in edit.removed if text.strip() and text not in moved]:
            if successor := _successor(text, edit.added):
                successor.replaced = text
                edit.removed.remove(text)
    # A task that got a new sign as it moved must not return beside its ticked self.
    new = [line for edit in edits for line in edit.added if _is_new(line)]
    for text in (text for edit in edits for text in edit.removed if text not in moved):
        if (successor := _successor(text, new)) and _likeness(text, successor.text) > 0.5:
            successor.moved_from = text
    return edits


def contents(lines: Sequence[str]) -> list[str]:
    return [without_ending(line) for line in lines if line != BOM]


def exact_lines(text: str) -> list[str]:
    """Lines that join to the very same text. A byte-order mark counts as one."""
    return [BOM] * text.startswith(BOM) + split_lines(text)


def version_of(text: str) -> str:
    return digest(text, 16)


def _around_the_change(before: str, after: str) -> tuple[int, list[str], list[str]]:
    """How many lines are left out at the start, and the rest of each up to the shared end.

    With this, a small edit to a big note does not go through all of its lines.
    """
    head = start = shared_start(before, after)
    tail = len(before) - shared_start(before[start:][::-1], after[start:][::-1])
    for _ in range(_CONTEXT + 1):
        head = before.rfind("\n", 0, max(head - 1, 0)) + 1
        tail = before.find("\n", tail) + 1 or len(before)
    if BOM in before[1:] or BOM in after[1:] or "\r" in before[:head].replace("\r\n", ""):
        head = 0  # Such lines are not simply counted.
    skipped = before.count("\n", 0, head) + bool(head and before.startswith(BOM))
    old, new = before[head:tail], after[head : tail + len(after) - len(before)]
    return skipped, exact_lines(old), exact_lines(new)


def _copies(text: str, lines: list[str]) -> Counter[str]:
    """How often each of these lines stands in the text. A few new ones are quickly ruled out."""
    if len(lines) <= _CANDIDATES and not any(without_ending(line) in text for line in lines):
        return Counter()
    return Counter(map(without_ending, exact_lines(text)))


def _edit(hunk: Hunk) -> Edit:
    removed, added = contents(hunk["removed"]), contents(hunk["added"])
    same = shared_start(removed, added)  # A last line that only gained its ending is the owner's.
    above = removed[:same][::-1] + hunk["above"]
    ours = [OurLine(text) for text in added[same:]]
    return Edit(hunk["at"] + same, removed[same:], ours, above, hunk["below"])


def _is_new(line: OurLine) -> bool:
    return bool(line.text.strip()) and line.replaced is None and line.moved_from is None


def _successor(text: str, lines: list[OurLine]) -> OurLine | None:
    nearest = islice(filter(_is_new, lines), _CANDIDATES)
    return max(nearest, key=lambda line: _likeness(text, line.text), default=None)


def _likeness(old: str, new: str) -> float:
    """How much of `old` still stands at the start and end of `new`, a tick aside."""
    old, new = (re.sub(r"^\s*\S+ \[.\]", "", line) for line in (old, new))
    shared = shared_start(old, new) + shared_start(old[::-1], new[::-1])
    return min(shared / max(len(old), 1), 1)


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    matcher = SequenceMatcher(None, old[start : len(old) - end], new[start : len(new) - end])
    for kind, old_from, old_to, new_from, new_to in matcher.get_opcodes():
        if kind != "equal":
            yield slice(start + old_from, start + old_to), slice(start + new_from, start + new_to)
