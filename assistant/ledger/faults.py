"""What is wrong right now. A fault's row goes when the fault does."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from assistant.ledger.database import Database

MISPLACED = "misplaced"
"""The group that names our own notes and folders in the inbox folder. They are no requests."""


@dataclass(frozen=True, slots=True)
class Fault:
    key: str
    since: datetime
    urgent_at: datetime | None
    text: str
    needs_owner: bool
    """It lasts until the owner acts, and so stands under "Needs you"."""

    def is_urgent(self, now: datetime) -> bool:
        return self.urgent_at is not None and self.urgent_at <= now


class Faults:
    """A key is a duty's name, or "group:name" where one duty can find several things wrong."""

    def __init__(self, database: Database) -> None:
        self._db = database

    def report(
        self,
        key: str,
        text: str,
        now: datetime,
        urgent_after: timedelta | None = None,
        *,
        needs_owner: bool = False,
    ) -> None:
        """A fault that lasts keeps its first moment, and so is pinged about once."""
        self._db.run(
            "INSERT INTO faults (key, since, urgent_at, text, needs_owner) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (key) DO UPDATE SET text = ?4, needs_owner = ?5"
            " WHERE text != ?4 OR needs_owner != ?5",
            *(key, now, None if urgent_after is None else now + urgent_after, text, needs_owner),
        )

    def clear(self, key: str) -> None:
        if self._db.value("SELECT 1 FROM faults WHERE key = ?", key):
            self._db.run("DELETE FROM faults WHERE key = ?", key)

    def replace(
        self, group: str, problems: Mapping[str, str], now: datetime, *, needs_owner: bool = False
    ) -> None:
        """Makes these the only faults of the group. None of them becomes urgent."""
        for name in self.names_in(group) - problems.keys():
            self.clear(f"{group}:{name}")
        for name, text in problems.items():
            self.report(f"{group}:{name}", text, now, needs_owner=needs_owner)

    def names_in(self, group: str) -> set[str]:
        keys = (fault.key.partition(":") for fault in self.all())
        return {name for prefix, _, name in keys if prefix == group and name}

    def all(self) -> list[Fault]:
        sql = "SELECT key, since, urgent_at, text, needs_owner FROM faults ORDER BY since, key"
        return [Fault(*row) for row in self._db.rows(sql)]
