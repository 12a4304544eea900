"""Provenance: which request made a note, a to-do or an event, and so whether it is tainted."""

from assistant.ledger.database import Database
from assistant.ledger.requests import Record, Requests


class Origins:
    """An item is a note's path, or `edit_item`, or one of `task_items`."""

    def __init__(self, database: Database, requests: Requests) -> None:
        self._db = database
        self._requests = requests

    def record(self, request: str, *items: str) -> None:
        for item in items:
            self._db.run("INSERT OR REPLACE INTO origins VALUES (?, ?)", item, request)

    def of(self, *items: str) -> Record | None:
        """The maker of the first item that has one. None: the owner made it."""
        for item in items:
            if id := self._db.value("SELECT request FROM origins WHERE item = ?", item):
                return self._requests.get(id)
        return None

    def tainted_maker(self, *items: str) -> Record | None:
        maker = self.of(*items)
        return maker if maker and maker.tainted else None

    def foreign_maker(self, path: str) -> Record | None:
        """The tainted request that wrote this note, or words in it."""
        return self.tainted_maker(path) or self.tainted_maker(edit_item(path))

    def inherit_taint(self, source: str, copy: str) -> None:
        if source != copy and (maker := self.foreign_maker(source)):
            self.record(maker.id, edit_item(copy))


def edit_item(path: str) -> str:
    """Recorded for a tainted edit. It taints the note without making it that thread's own."""
    return f"edited:{path}"


def task_items(block_id: str | None, task_key: str) -> tuple[str, str]:
    """A to-do goes by its words too, because its next recurrence has no block id."""
    return f"^{block_id}", f"task:{task_key}"
