"""Knowing a file again under another name, also after it was edited."""

import hashlib
import heapq
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

_READ_BYTES = 500_000
_SAMPLE_SIZE = 24
# A run of words that more notes than this share comes from a template.
_MOST_SHARERS = 2
_WORD = re.compile(r"\w+")


def runs_of(text: str, length: int) -> Iterator[str]:
    """Each run of so many words, whatever their letter case and the signs between them."""
    words = _WORD.findall(text.casefold())
    return map(" ".join, zip(*(words[start:] for start in range(length)), strict=False))


def sample_of(text: str) -> tuple[int, ...]:
    """Enough to know the text again, and too little to read it."""
    return tuple(heapq.nsmallest(_SAMPLE_SIZE, _hashes(text)))


def _hashes(text: str) -> set[int]:
    return {zlib.crc32(run.encode()) for run in runs_of(text, 3)}


class Content:
    """The start of a file. One that cannot be read is like an empty one."""

    def __init__(self, file: Path) -> None:
        try:
            with file.open("rb") as stream:
                self._data = stream.read(_READ_BYTES)
        except OSError:
            self._data = b""
        self.text = self._data.decode(errors="replace") if file.suffix.lower() == ".md" else ""
        self.digest = hashlib.sha256(self._data).hexdigest()[:20] if self._data.strip() else ""


class Samples:
    def __init__(self, samples: Mapping[str, Sequence[int]]) -> None:
        holders: dict[int, list[str]] = defaultdict(list)
        for name, sample in samples.items():
            for run in sample:
                holders[run].append(name)
        self._holders = {run: each for run, each in holders.items() if len(each) <= _MOST_SHARERS}
        self._sizes = Counter(name for each in self._holders.values() for name in each)

    def found_in(self, text: str) -> list[str]:
        """The names of those of which a third or more stands in it, the closest first."""
        runs = self._holders.keys() & _hashes(text)
        shared = Counter(name for run in runs for name in self._holders[run])
        return [name for name, count in shared.most_common() if 3 * count >= self._sizes[name]]
