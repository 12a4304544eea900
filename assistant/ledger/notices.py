"""Things that the owner should hear of, and whether they rang or wait for the digest."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from assistant.ledger.database import Database

NoticeKind = Literal["reminder", "urgent", "trouble", "news"]
"""An owner's reminder always rings, and urgent things ring within the limits. Trouble is silent
but stands at the top of Status.md. News waits for the digest."""
NoticeState = Literal["new", "rung", "held"]


@dataclass(frozen=True, slots=True)
class Notice:
    key: str
    at: datetime
    kind: NoticeKind
    state: NoticeState
    deadline: datetime | None
    text: str


_SELECT = "SELECT key, at, kind, state, deadline, text FROM notices"


class Notices:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(
        self, key: str, kind: NoticeKind, text: str, now: datetime, deadline: datetime | None = None
    ) -> None:
        """`text` is plain text. A key that is known adds nothing."""
        if not self._db.value("SELECT 1 FROM notices WHERE key = ?", key):
            sql = "INSERT INTO notices (key, at, kind, deadline, text) VALUES (?, ?, ?, ?, ?)"
            self._db.run(sql, key, now, kind, deadline, text)

    def for_digest(self, key: str, text: str, now: datetime) -> None:
        """Puts one line of plain text into the next digest, once for each key."""
        self.add(key, "news", text, now)

    def drop_news(self, request: str) -> None:
        """The lines that its effects left under their keys, which are no longer true."""
        sql = "DELETE FROM notices WHERE key GLOB ? AND kind = 'news'"
        self._db.run(sql, f"{request}-*")

    def new(self) -> list[Notice]:
        return [
            Notice(*row) for row in self._db.rows(f"{_SELECT} WHERE state = 'new' ORDER BY seq")
        ]

    def since(self, moment: datetime) -> list[Notice]:
        sql = f"{_SELECT} WHERE at >= ? ORDER BY at, seq"
        return [Notice(*row) for row in self._db.rows(sql, moment)]

    def undigested(self) -> list[Notice]:
        sql = f"{_SELECT} WHERE state = 'held' AND NOT digested ORDER BY seq"
        return [Notice(*row) for row in self._db.rows(sql)]

    def mark_digested(self) -> None:
        self._db.run("UPDATE notices SET digested = 1 WHERE state = 'held' AND NOT digested")

    def unsent(self) -> list[Notice]:
        """Those that head a ping which has not gone out yet."""
        pings = "SELECT substr(key, 6) FROM messages WHERE state = 'pending' AND key LIKE 'ping-%'"
        return [Notice(*row) for row in self._db.rows(f"{_SELECT} WHERE key IN ({pings})")]

    def settle(self, key: str, state: NoticeState) -> None:
        self._db.run("UPDATE notices SET state = ? WHERE key = ?", state, key)
