"""The ledger's record of the to-do list's lines and ticks."""

import json
from collections.abc import Mapping
from datetime import datetime

from assistant.base.frozen import frozen
from assistant.ledger import Table


@frozen(slots=True)
class KnownLine:
    ref: str
    """Empty for a line that is no task."""
    ours: bool
    """We wrote it."""
    shared: bool
    """It stood in a version that the owner saved, so their device had it."""
    since: datetime


class TaskHistory(Table):
    """The lines that the list has held, and the ticks that were seen on it."""

    def note_ours(self, refs_by_line: Mapping[str, str], now: datetime) -> None:
        for line, ref in refs_by_line.items():
            self._db.run("INSERT OR REPLACE INTO task_lines VALUES (?, ?, 1, 0, ?)", line, ref, now)

    def note_owners(self, refs_by_line: Mapping[str, str], now: datetime) -> None:
        self._db.run(
            "INSERT INTO task_lines SELECT key, value, 0, 1, ? FROM json_each(?) WHERE true"
            " ON CONFLICT (line) DO UPDATE SET shared = 1 WHERE NOT shared",
            *(now, json.dumps(dict(refs_by_line), ensure_ascii=False)),
        )

    def note_all_shared(self) -> None:
        self._db.run("UPDATE task_lines SET shared = 1 WHERE NOT shared")

    def lines(self) -> dict[str, KnownLine]:
        """Returns all that there ever were, which is too slow for every turn."""
        sql = "SELECT line, ref, ours, shared, since FROM task_lines"
        return {line: KnownLine(*rest) for line, *rest in self._db.rows(sql)}

    def add_tick(self, description: str, now: datetime) -> None:
        self._db.run("INSERT INTO ticks (at, description) VALUES (?, ?)", now, description)

    def ticks_since(self, moment: datetime) -> list[tuple[datetime, str]]:
        sql = "SELECT at, description FROM ticks WHERE at >= ? ORDER BY at, seq"
        return [(at, description) for at, description in self._db.rows(sql, moment)]
