"""Jottings: every inbox line and dropped file that was ever read, so none is taken twice."""

from dataclasses import dataclass
from typing import Literal

from assistant.domain.digest import digest
from assistant.ledger.database import Database

Place = Literal["present", "swept", "gone", "copy"]
"""In its note, taken out by us, taken out by the owner, or seen only in a conflict copy."""


@dataclass(frozen=True, slots=True)
class Jotting:
    seq: int
    path: str
    text: str
    place: Place
    request: str | None
    """None: it was there before `init`, and is neither run nor swept."""


_SELECT = "SELECT seq, path, text, place, request FROM jottings"


class Jottings:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, path: str, text: str, request: str | None, place: Place = "present") -> None:
        self._db.run(
            "INSERT INTO jottings (path, digest, text, place, request) VALUES (?, ?, ?, ?, ?)",
            *(path, digest(text), text, place, request),
        )

    def move(self, jotting: Jotting, place: Place, path: str | None = None) -> None:
        sql = "UPDATE jottings SET place = ?, path = ? WHERE seq = ?"
        self._db.run(sql, place, path or jotting.path, jotting.seq)

    def present(self, path: str) -> list[Jotting]:
        sql = f"{_SELECT} WHERE path = ? AND place = 'present' ORDER BY seq"
        return [Jotting(*row) for row in self._db.rows(sql, path)]

    def latest_with(self, text: str) -> Jotting | None:
        rows = self._db.rows(f"{_SELECT} WHERE digest = ? ORDER BY seq DESC LIMIT 1", digest(text))
        return Jotting(*rows[0]) if rows else None

    def absent(self, path: str, text: str) -> list[Jotting]:
        """The times that this line stood in the note and left it, oldest first."""
        sql = f"{_SELECT} WHERE digest = ? AND +path = ? AND place != 'present' ORDER BY seq"
        return [Jotting(*row) for row in self._db.rows(sql, digest(text), path)]

    def paths(self) -> list[str]:
        sql = "SELECT DISTINCT path FROM jottings WHERE place = 'present'"
        return [row[0] for row in self._db.rows(sql)]

    def forget_note(self, path: str) -> None:
        self._db.run("UPDATE jottings SET place = 'gone' WHERE path = ? AND place != 'gone'", path)

    def count_untaken(self) -> int:
        count: int = self._db.value(
            "SELECT count(*) FROM jottings WHERE request IS NULL AND place = 'present'"
        )
        return count

    def forget_untaken(self) -> None:
        """They count as new at the next reading."""
        self._db.run("DELETE FROM jottings WHERE request IS NULL")
