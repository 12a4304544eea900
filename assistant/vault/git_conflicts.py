"""What git leaves in a note that it could not merge."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from assistant.vault.lines import indent_of, trim

_MARKER = re.compile(r"([<|>])\1{6}(?: .*)?|={7}")


class Conflicts(NamedTuple):
    hidden: set[int]
    """The markers, the common ancestor's lines, and the lines that the second side repeats."""
    contested: set[int]
    """The other lines of both sides."""


def find_conflicts(lines: Sequence[str]) -> Conflicts:
    """A marker whose fellows were deleted is hidden too, but hides nothing else."""
    found, marks = Conflicts(set(), set()), dict[str, int]()
    for number, line in enumerate(lines):
        if line[:1] not in "<|=>" or not _MARKER.fullmatch(trim(line)):
            continue
        if line[0] == "<":
            marks = {}
        if line[0] != "=" or marks:  # by itself, it underlines a heading
            found.hidden.add(number)
            marks.setdefault(line[0], number)
        if line[0] == ">":
            if "<" in marks and "=" in marks:
                first = range(marks["<"] + 1, marks.get("|", marks["="]))
                _note_sides(found, lines, first, range(marks["="] + 1, number))
            marks = {}
    return found


def _note_sides(found: Conflicts, lines: Sequence[str], first: range, second: range) -> None:
    found.contested.update(first, second)
    found.hidden.update(range(first.stop, second.start))
    in_first = set(_items(lines, first).values())
    for numbers, item in _items(lines, second).items():
        if item in in_first:
            found.hidden.update(numbers)


def _items(lines: Sequence[str], side: range) -> dict[range, tuple[str, ...]]:
    """Each line with those that are indented under it."""
    starts = [number for number in side if not indent_of(lines[number])]
    spans = map(range, starts, [*starts[1:], side.stop])
    return {span: tuple(trim(lines[number]) for number in span) for span in spans}
