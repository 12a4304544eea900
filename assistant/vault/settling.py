"""Telling when a note has been left alone for long enough to be read."""

import time
from collections.abc import Iterable

from assistant.vault.store import Vault


class Settling:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._signatures: dict[str, str] = {}
        self._ready_at: dict[str, float] = {}

    def notice(self, paths: Iterable[str], vault: Vault) -> None:
        """`paths` are all that matter now. Each that has changed starts its wait anew."""
        found = {path: signature for path in paths if (signature := vault.signature(path))}
        self._ready_at = {path: at for path, at in self._ready_at.items() if path in found}
        for path, signature in found.items():
            if self._signatures.get(path) != signature:
                self._ready_at[path] = time.monotonic() + self._seconds
        self._signatures = found

    def has_missed(self, path: str, vault: Vault) -> bool:
        """Whether the note has changed since `notice` last saw it."""
        return self._signatures.get(path) != vault.signature(path)

    def waits(self) -> dict[str, float]:
        """The seconds left for each note that has changed and is not read yet."""
        now = time.monotonic()
        return {path: at - now for path, at in self._ready_at.items()}

    def settled(self) -> list[str]:
        return [path for path, wait in self.waits().items() if wait <= 0]

    def done(self, paths: Iterable[str]) -> None:
        for path in paths:
            del self._ready_at[path]

    def forget(self, path: str) -> None:
        del self._signatures[path]

    def reopen(self) -> None:
        """Has every note read again, at once unless it is still settling."""
        self._ready_at = dict.fromkeys(self._signatures, 0.0) | self._ready_at
