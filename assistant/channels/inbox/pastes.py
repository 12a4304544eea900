"""Which lines of a note are a pasted mail.

A mail has no end that could be seen. So it takes all the lines that arrived with it, and the ledger
remembers them. What is typed below them later is the owner's.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from assistant.channels.pasted import mail_starts
from assistant.ledger.pastes import KnownPaste
from assistant.vault.bullets import read_jotting
from assistant.vault.properties import properties_end
from assistant.vault.revisions import MOST_COMPARISONS, revision

_HEADER_LINES = 3
# Fewer words than this may stand in any mail by chance.
_TELLING_WORDS = 2


@dataclass(frozen=True, slots=True)
class Paste:
    start: int
    column: int
    """The owner's words may precede it on its first line."""
    end: int
    text: str
    key: str
    """As `KnownPaste.text`."""
    known: KnownPaste | None


def find_pastes(
    lines: Sequence[str], known: list[KnownPaste], old_lines: Callable[[], set[int]]
) -> list[Paste]:
    """`old_lines` gives those that the note held before, as the owner's."""
    starts, top = mail_starts(lines), properties_end(lines)
    if not (starts or any(each.stands for each in known)):
        return []
    note = _Note(lines, starts, known)
    pastes = list(note.whole_ones(top))
    free = sorted(set(range(top, len(lines))).difference(*(range(p.start, p.end) for p in pastes)))
    remains = _Remains(known, {paste.key for paste in pastes})
    old = old_lines() if starts.keys() & free else set()
    for run in _runs(free):
        at = run.start
        for start in (n for n in run if n in starts):
            if start < at:
                continue
            header = (n for n in range(start, run.stop)[:_HEADER_LINES] if ":" in lines[n])
            if start in old and old.issuperset(header):  # from before `init`, or taken by format 1
                continue
            end = next((n for n in range(start + 1, run.stop) if n in old), run.stop)
            pastes += [*note.leftovers(range(at, start), remains), note.paste(start, end, remains)]
            at = end
        pastes += note.leftovers(range(at, run.stop), remains)
    return sorted(pastes, key=lambda paste: paste.start)


class _Remains:
    """The lines of the pastes that stood in the note, and that the owner has since edited."""

    def __init__(self, known: list[KnownPaste], whole: set[str]) -> None:
        self._text = "\n".join(p.text for p in known if p.stands and p.text not in whole)
        self._lines = Counter(self._text.split("\n") if self._text else ())
        self._comparisons = MOST_COMPARISONS

    def take(self, line: str) -> bool:
        """Whether the line is one of them, or a part of one. Each is taken once."""
        if self._lines[line] > 0:
            self._lines[line] -= 1
            return True
        return len(line.split()) >= _TELLING_WORDS and line in self._text

    def is_revised_by(self, line: str) -> bool:
        self._comparisons -= len(self._lines)
        lost = (old for old, count in self._lines.items() if count)
        return self._comparisons > 0 and any(
            len(old.split()) >= _TELLING_WORDS and revision(old, line) for old in lost
        )


class _Note:
    def __init__(self, lines: Sequence[str], starts: dict[int, int], known: list[KnownPaste]):
        self._lines, self._starts = lines, starts
        self._known = {each.text: each for each in known}
        self._keys = [_key(line[starts.get(n, 0) :]) for n, line in enumerate(lines)]

    def whole_ones(self, top: int) -> Iterator[Paste]:
        """Those that still stand as they did. One that a download had cut short is whole again."""
        filled = [n for n in range(top, len(self._keys)) if self._keys[n]]
        keys = [self._keys[n] for n in filled]
        versions: dict[str, list[list[str]]] = {}
        for text in sorted(self._known, key=len, reverse=True):
            versions.setdefault(text.partition("\n")[0], []).append(text.split("\n"))
        unmatched = {text for text, each in self._known.items() if each.stands}
        at = 0
        while at < len(keys):
            fitting = [v for v in versions.get(keys[at], ()) if keys[at : at + len(v)] == v]
            if standing := unmatched.intersection(map("\n".join, fitting)):
                unmatched.remove(max(standing, key=len))
                yield self.paste(filled[at], filled[at + len(fitting[0]) - 1] + 1)
                at += len(fitting[0])
            else:
                at += 1

    def leftovers(self, numbers: range, remains: _Remains) -> Iterator[Paste]:
        """What is left of a mail whose header was deleted."""
        filled = [n for n in numbers if self._keys[n]]
        same = {n for n in filled if remains.take(self._keys[n])}
        edited = {n for n in filled if n not in same and remains.is_revised_by(self._keys[n])}
        for is_foreign, run in groupby(filled, (same | edited).__contains__):
            if is_foreign:
                lines = list(run)
                yield self.paste(lines[0], lines[-1] + 1, is_old=edited.isdisjoint(lines))

    def paste(
        self, start: int, end: int, remains: _Remains | None = None, *, is_old: bool = False
    ) -> Paste:
        keys = list(filter(None, self._keys[start:end]))
        key, column = "\n".join(keys), self._starts.get(start, 0)
        is_old |= remains is not None and sum(map(remains.take, keys)) == len(keys)
        known = self._known.get(key) or (KnownPaste(key, None, stands=True) if is_old else None)
        text = "".join(self._lines[start:end])[column:].replace("\r\n", "\n").strip()
        return Paste(start, column, end, text, key, known)


def _key(line: str) -> str:
    return " ".join(read_jotting(line).words.split())


def _runs(numbers: list[int]) -> Iterator[range]:
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        members = [number for _, number in run]
        yield range(members[0], members[-1] + 1)
