"""The mails that were pasted into the inbox or a dropped note, which stay foreign there."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from assistant.ledger.database import Database

INBOX = ""
"""Stands for the inbox and its copies, whatever they are called."""


@dataclass(frozen=True, slots=True)
class KnownPaste:
    text: str
    """Its lines as they are compared: none is empty, and each has single spaces and no bullet."""
    request: str | None
    """None for what is left of one that the owner has cut down."""
    stands: bool
    """It was in the note at the last reading."""


class Pastes:
    def __init__(self, database: Database) -> None:
        self._db = database

    def of(self, note: str) -> list[KnownPaste]:
        sql = "SELECT text, request, stands FROM pastes WHERE note = ? ORDER BY seq"
        return [KnownPaste(*row) for row in self._db.rows(sql, note)]

    def add(self, note: str, text: str, request: str | None) -> None:
        """One that is known gets the new request."""
        sql = "UPDATE pastes SET request = coalesce(?3, request) WHERE note = ?1 AND text = ?2"
        if not self._db.run(sql, note, text, request):
            sql = "INSERT INTO pastes (note, text, request) VALUES (?, ?, ?)"
            self._db.run(sql, note, text, request)

    def note_standing(self, note: str, texts: Iterable[str]) -> None:
        self._db.run(
            "UPDATE pastes SET stands = text IN (SELECT value FROM json_each(?2)) WHERE note = ?1",
            *(note, json.dumps([*texts])),
        )

    def move(self, note: str, to: str) -> None:
        self._db.run("UPDATE pastes SET note = ? WHERE note = ?", to, note)

    def forget(self, note: str) -> None:
        self._db.run("DELETE FROM pastes WHERE note = ?", note)
