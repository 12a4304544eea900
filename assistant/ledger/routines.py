"""The last good reading of each routine's note, and how far its runs have come."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from typing import Literal
from zoneinfo import ZoneInfo

from assistant.ledger.database import Database
from calendars import Event


@dataclass(frozen=True, slots=True)
class Routine:
    path: str
    """Also the thread of its runs."""
    state: Literal["active", "paused", "broken"]
    schedule: str
    """As it was worded. While that stays, so does the week that "every second" counts from."""
    start: datetime
    zone: str
    rule: str
    request: str
    is_review: bool
    ran_until: datetime
    last_run: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def series(self) -> Event:
        start = self.start.astimezone(ZoneInfo(self.zone))
        return Event("routine", "routine", start, repeat=self.rule)

    def runs_after(self, moment: datetime, count: int) -> list[datetime]:
        starts = (run.start for run in self.series.upcoming(moment, count))
        return [start.astimezone(UTC) for start in starts if isinstance(start, datetime)]

    def runs_between(self, after: datetime, until: datetime) -> list[datetime]:
        """`until` is included."""
        runs = self.series.occurrences(after, until + timedelta(seconds=1))
        starts = (run.start.astimezone(UTC) for run in runs if isinstance(run.start, datetime))
        return [start for start in starts if after < start <= until]


_COLUMNS = [field.name for field in fields(Routine)]


class Routines:
    def __init__(self, database: Database) -> None:
        self._db = database

    def all(self) -> list[Routine]:
        return [Routine(**row) for row in self._db.rows("SELECT * FROM routines ORDER BY path")]

    def at(self, path: str) -> Routine | None:
        rows = self._db.rows("SELECT * FROM routines WHERE path = ?", path)
        return Routine(**rows[0]) if rows else None

    def put(self, routine: Routine) -> None:
        if routine != self.at(routine.path):
            sql = f"INSERT OR REPLACE INTO routines VALUES ({', '.join('?' * len(_COLUMNS))})"
            self._db.run(sql, *(getattr(routine, name) for name in _COLUMNS))

    def remove(self, path: str) -> None:
        self._db.run("DELETE FROM routines WHERE path = ?", path)

    def record(self, path: str, due: datetime, now: datetime, ending: str) -> None:
        """What a wrong clock had skipped can still fire. What has fired stays so."""
        self._db.run(
            "INSERT INTO occurrences VALUES (?, ?, ?, ?) ON CONFLICT (item, due) DO UPDATE"
            " SET at = excluded.at, ending = excluded.ending WHERE ending LIKE 'skipped%'",
            *(path, due, now, ending),
        )

    def occurrences(self, path: str, until: datetime, most: int) -> dict[datetime, str]:
        """How the latest ones ended, by when they were due."""
        sql = "SELECT due, ending FROM occurrences WHERE item = ? AND due <= ?"
        return self._db.pairs(f"{sql} ORDER BY due DESC LIMIT ?", path, until, most)
