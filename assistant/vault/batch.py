"""Many changes to the same notes, for the price of one write each."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from assistant.vault.store import MAX_NOTE_BYTES, NoteChanged, Vault, encode_note


class VaultBatch(Vault):
    """Keeps what is written in memory until `flush`. Reads see it, but listings do not."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._on_disk: dict[str, str | None] = {}
        self._held: dict[str, str] = {}
        self._waiting: list[Callable[[], None]] = []

    def read(self, rel: str, limit: int = MAX_NOTE_BYTES) -> str | None:
        if rel not in self._on_disk:
            self._on_disk[rel] = super().read(rel, limit)
        return self._held.get(rel, self._on_disk[rel])

    def signature(self, rel: str) -> str | None:
        return "unwritten" if rel in self._held else super().signature(rel)

    def saved_at(self, rel: str) -> datetime:
        return datetime.now(UTC) if rel in self._held else super().saved_at(rel)

    def write(self, rel: str, text: str, *, expected: str | None) -> None:
        encode_note(rel, text)  # so that the write which is refused is the one at fault
        if self.read(rel) != expected:
            raise NoteChanged(rel)
        self._held[rel] = text

    def is_held(self, rel: str) -> bool:
        return rel in self._held

    def once_written(self, then: Callable[[], None]) -> None:
        self._waiting.append(then)

    def flush(self) -> list[Callable[[], None]]:
        """Writes each note that is still as it was read, and returns what waited for that."""
        for rel, text in self._held.items():
            super().write(rel, text, expected=self._on_disk[rel])
        waiting, self._waiting, self._on_disk, self._held = self._waiting, [], {}, {}
        return waiting
