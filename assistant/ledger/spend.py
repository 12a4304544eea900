"""Money: one row for each model call."""

from datetime import datetime

from assistant.ledger.database import Database


class Spend:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, request: str) -> float | None:
        """Dollars over all its rounds. None: it made no call."""
        dollars: float | None = self._db.value(
            "SELECT sum(dollars) FROM spend WHERE request = ?", request
        )
        return dollars

    def between(self, start: datetime, end: datetime) -> float:
        sql = "SELECT total(dollars) FROM spend WHERE at >= ? AND at < ?"
        return float(self._db.value(sql, start, end))

    def abandon(self, request: str) -> None:
        """Its worker is gone. A call that was in flight counts at what was reserved for it."""
        self._db.run(
            "UPDATE spend SET state = 'lost' WHERE request = ? AND state = 'reserved'", request
        )
