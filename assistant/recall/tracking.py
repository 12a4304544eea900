"""The daemon's list of the notes that have changed, which spares a search the look at all others.

The list is complete from its start for as long as the daemon holds a lock on its file. At any
doubt the daemon lets go, and searches look at every note until it has started a new list.
"""

import fcntl
import os
import threading
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from watchdog import events
from watchdog.observers import Observer

from assistant.config.home import Home
from assistant.recall.scanning import is_note, is_visible
from assistant.vault.changes import WRITES, identity

_FILE = "changed-notes"
_END = "\0"
# The kernel silently drops events once 16,384 are waiting. A list ends long before that many.
_MOST_EVENTS = 1000
# Each takes a watch. Older kernels allow 8,192, and the inbox must not go without.
_MOST_FOLDERS = 4000


class Changed(NamedTuple):
    since: str
    """Names the list's start."""
    paths: list[str]


def changed_notes(home: Home, vault: Path) -> Changed | None:
    """None unless a daemon vouches for the list right now, and for this very folder."""
    with suppress(FileNotFoundError), (home.root / _FILE).open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            folder, since, *paths, _unfinished = os.fsdecode(file.read()).split(_END)
            return Changed(since, paths) if folder == identity(vault) else None
    return None


class Tracker(events.FileSystemEventHandler):
    """Keeps one list. Raises OSError if the disk is full, or there are too many folders."""

    def __init__(self, home: Home, vault: Path) -> None:
        if any(islice(os.walk(vault), _MOST_FOLDERS, None)):
            raise OSError(f"It has more than {_MOST_FOLDERS} folders.")
        self._vault = vault.resolve()  # A watch on a link would hear nothing.
        self._listed: set[str] = set()
        self._events = 0
        self._lock = threading.Lock()
        draft = home.root / f"{_FILE}.new"
        self._file: BinaryIO = draft.open("wb", buffering=0)
        self._observer = Observer()
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX)
            self._append(identity(vault))
            self._append(os.urandom(8).hex())
            self._observer.schedule(self, str(self._vault), recursive=True, event_filter=WRITES)
            self._observer.start()
            draft.replace(home.root / _FILE)  # Only now is nothing missed.
        except OSError:
            self.close()
            raise

    @property
    def has_ended(self) -> bool:
        return self._file.closed

    def close(self) -> None:
        with self._lock:
            self._file.close()
        self._observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        with self._lock:
            if not self.has_ended and not self._could_list(event):
                self._file.close()

    def _could_list(self, event: events.FileSystemEvent) -> bool:
        self._events += 1
        touched = (os.fsdecode(path) for path in (event.src_path, event.dest_path) if path)
        paths = {os.path.relpath(path, self._vault) for path in touched}
        visible = {path for path in paths if path == "." or all(map(is_visible, path.split("/")))}
        # A folder that comes or goes takes its notes along, with no event for each.
        if self._events > _MOST_EVENTS or (event.is_directory and visible):
            return False
        try:
            for path in filter(is_note, visible - self._listed):
                self._append(path)
                self._listed.add(path)
        except OSError:
            return False
        return True

    def _append(self, text: str) -> None:
        rest = os.fsencode(text + _END)
        while rest:
            rest = rest[self._file.write(rest) :]
