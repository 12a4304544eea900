"""Which parts of the vault have changed since someone last looked."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from watchdog import events

# Reads are left out: the sync client and we ourselves cause them all the time.
WRITES: list[type[events.FileSystemEvent]] = [
    *(events.FileCreatedEvent, events.FileModifiedEvent),
    *(events.FileMovedEvent, events.FileDeletedEvent),
    *(events.DirCreatedEvent, events.DirMovedEvent, events.DirDeletedEvent),
]

# Some file systems send no events, and the kernel drops events under load.
_LOOK_ANYWAY_SECONDS = 600.0


class Follower:
    """One duty's interest in some paths. It is stale until the duty has looked at them."""

    def __init__(self, concerns: Callable[[str], bool], patience: float) -> None:
        self._patience = patience
        self.concerns = concerns
        self.touched = True
        self._looked = time.monotonic()

    @property
    def is_stale(self) -> bool:
        return self.touched or time.monotonic() - self._looked > self._patience

    @contextmanager
    def looking(self) -> Iterator[None]:
        """A change during the look, or a look that fails, calls for another."""
        self.touched, self._looked = False, time.monotonic()
        try:
            yield
        except BaseException:
            self.touched = True
            raise


class Changes:
    def __init__(self) -> None:
        self._followers: list[Follower] = []

    def follow(
        self, concerns: Callable[[str], bool], patience: float = _LOOK_ANYWAY_SECONDS
    ) -> Follower:
        self._followers.append(Follower(concerns, patience))
        return self._followers[-1]

    def touch(self, rel: str | None) -> bool:
        """None: anything may have changed. Returns whether anybody cares."""
        concerned = [f for f in self._followers if rel is None or f.concerns(rel)]
        for follower in concerned:
            follower.touched = True
        return bool(concerned)


def identity(folder: Path) -> str:
    """Differs once another folder has taken its place, of which a watch hears nothing."""
    status = folder.stat()
    return f"{status.st_dev}:{status.st_ino}"


def is_under(rel: str, folder: str) -> bool:
    return rel == folder or rel.startswith(f"{folder}/")
