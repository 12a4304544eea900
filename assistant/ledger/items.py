"""What requests have put into the vault, each as it last stood there."""

import json
import zlib
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple

from assistant.ledger.database import Database

ItemState = Literal["present", "missing", "asked", "told"]
"""A missing item is yet to be judged. Then the owner is asked about it, or told in the digest."""


class Item(NamedTuple):
    kind: str
    key: str
    """Names it within its kind's note or folder, wherever that is."""
    text: str
    """Its lines, or its whole note."""
    maker: str | None = None
    """The request. None for a line that the owner typed, which only tells new lines from old."""
    section: str = ""
    signature: str = ""
    state: ItemState = "present"


class OurWrite(NamedTuple):
    request: str | None
    key: str
    path: str
    at: datetime
    state: str
    after_digest: str
    created: bool
    hunks: Any


_COLUMNS = ", ".join(Item._fields)


class Items:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, kind: str) -> dict[str, Item]:
        return {item.key: item for item in self._select("kind = ?", kind)}

    def in_state(self, state: ItemState) -> list[Item]:
        """Of those that are not present. In the order in which they were first seen."""
        return self._select("state != 'present' AND state = ?", state)

    def is_present(self, kind: str, key: str) -> bool:
        return bool(self._select("kind = ? AND key = ? AND state = 'present'", kind, key))

    def put(self, items: Iterable[Item]) -> None:
        for item in items:
            self._db.run(
                f"INSERT INTO items ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (kind, key) DO UPDATE"
                " SET text = ?3, maker = ?4, section = ?5, signature = ?6, state = ?7",
                *item,
            )

    def drop(self, items: Iterable[Item]) -> None:
        for item in items:
            self._db.run("DELETE FROM items WHERE kind = ? AND key = ?", item.kind, item.key)

    def taken_back(self) -> list[Item]:
        """Those that are not present, and whose request has been undone or superseded."""
        return self._select(
            "state != 'present' AND EXISTS"
            " (SELECT 1 FROM writes WHERE request = maker AND writes.state = 'undone')"
        )

    def last_write(self) -> int:
        return self._db.value("SELECT max(seq) FROM writes") or 0

    def writes_after(self, seq: int, place: str) -> list[OurWrite]:
        """To this note or folder, oldest first."""
        rows = self._db.rows(
            f"SELECT {', '.join(OurWrite._fields)} FROM writes"
            " WHERE seq > ? AND instr(path || '/', ? || '/') = 1 ORDER BY seq",
            *(seq, place),
        )
        return [OurWrite(*row)._replace(hunks=json.loads(row["hunks"])) for row in rows]

    def last_version(self, path: str) -> tuple[int, str]:
        """The newest text of the note that the journal keeps, and the write that it followed."""
        sql = "SELECT max(seq), before FROM writes WHERE path = ? AND length(before)"
        [(seq, packed)] = self._db.rows(sql, path)
        return (seq - 1, zlib.decompress(packed).decode()) if seq else (0, "")

    def _select(self, where: str, *parameters: object) -> list[Item]:
        sql = f"SELECT {_COLUMNS} FROM items WHERE {where} ORDER BY +seq"
        return [Item(*row) for row in self._db.rows(sql, *parameters)]
