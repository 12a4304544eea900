"""Noticing what changes in the vault."""

import os
from datetime import datetime
from pathlib import PurePosixPath

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from assistant.context import Context
from assistant.duty import Duty
from assistant.vault.changes import WRITES, identity


class Watcher(Duty, events.FileSystemEventHandler):
    """Watches only the folders that hold our notes, so the vault's size costs nothing."""

    name = "Watching the vault"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._observer: BaseObserver | None = None
        self._watched: dict[str, str] = {}
        self._lost = False
        self._root = self.vault.root
        tops = {PurePosixPath(path).parts[0] for path in vars(self.settings.paths).values()}
        self._folders = ["", *sorted(top for top in tops if not top.endswith(".md"))]

    def tend(self, now: datetime) -> None:
        found = {folder: (self.vault.root / folder) for folder in self._folders}
        present = {name: identity(path) for name, path in found.items() if path.is_dir()}
        if present == self._watched and not self._lost:
            return
        self.close()
        self._lost = False
        self._root = self.vault.root.resolve()  # A watch on a link would hear nothing.
        self._observer = Observer()
        self._observer.start()
        for name in present:
            path = str(self._root / name)
            self._observer.schedule(self, path, recursive=bool(name), event_filter=WRITES)
        self._watched = present
        self.context.changes.touch(None)

    def close(self) -> None:
        if self._observer:
            self._observer.stop()
        self._observer, self._watched = None, {}

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in filter(None, (event.src_path, event.dest_path)):
            rel = os.path.relpath(os.fsdecode(path), self._root)
            # A folder that was made anew can have its old inode, but not its old watch.
            self._lost |= rel == "." or rel in self._folders
            hidden = rel.rpartition("/")[2].startswith(".")
            if (not hidden and self.context.changes.touch(rel)) or self._lost:
                self.context.bell.ring()
