"""Each write to a note, recorded before it is made: the old text, and how to take it back."""

import json
import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from assistant.ledger.database import Database

WriteState = Literal["intended", "written", "undone"]


@dataclass(frozen=True, slots=True)
class Write:
    key: str
    path: str
    after_digest: str
    hunks: Any
    """As `vault.revert` made them."""
    created: bool
    state: WriteState = "intended"


class Journal:
    def __init__(self, database: Database) -> None:
        self._db = database

    def intend(self, write: Write, request: str | None, before: str | None, now: datetime) -> None:
        self._db.run(
            "INSERT OR REPLACE INTO writes"
            " (request, key, path, at, state, after_digest, hunks, created, before)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(request, write.key, write.path, now, write.state, write.after_digest),
            *(json.dumps(write.hunks), write.created, before and zlib.compress(before.encode())),
        )

    def settle(self, write: Write, state: WriteState) -> None:
        sql = "UPDATE writes SET state = ? WHERE key = ? AND path = ?"
        self._db.run(sql, state, write.key, write.path)

    def find(self, key: str, path: str) -> Write | None:
        return next(iter(self._select("key = ? AND path = ?", key, path)), None)

    def wrote(self, path: str, after_digest: str) -> bool:
        return bool(self._select("path = ? AND after_digest = ?", path, after_digest))

    def of(self, request: str) -> list[Write]:
        return self._select("request = ? ORDER BY seq", request)

    def text_before(self, write: Write) -> str:
        sql = "SELECT before FROM writes WHERE key = ? AND path = ?"
        packed = self._db.value(sql, write.key, write.path)
        return zlib.decompress(packed).decode() if packed else ""

    def _select(self, where: str, *parameters: object) -> list[Write]:
        sql = f"SELECT key, path, after_digest, hunks, created, state FROM writes WHERE {where}"
        return [
            Write(key, path, digest, json.loads(hunks), created, state)
            for key, path, digest, hunks, created, state in self._db.rows(sql, *parameters)
        ]
