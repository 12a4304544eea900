"""Messages that did not become requests, with the reason."""

from dataclasses import dataclass
from datetime import datetime

from assistant.ledger.database import Database

_KEPT_CHARACTERS = 300


@dataclass(frozen=True, slots=True)
class Refusal:
    channel: str
    at: datetime
    sender: str
    subject: str
    reason: str


class Refusals:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, key: str, refusal: Refusal) -> None:
        texts = (refusal.sender, refusal.subject, refusal.reason)
        self._db.run(
            "INSERT OR IGNORE INTO refusals (channel, key, at, sender, subject, reason)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            *(refusal.channel, key, refusal.at, *(text[:_KEPT_CHARACTERS] for text in texts)),
        )

    def latest(self, limit: int = -1) -> list[Refusal]:
        sql = "SELECT channel, at, sender, subject, reason FROM refusals ORDER BY seq DESC LIMIT ?"
        return [Refusal(*row) for row in self._db.rows(sql, limit)]
