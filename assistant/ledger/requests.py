"""Requests and their states."""

import json
import secrets
import sqlite3
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Literal, TypedDict, Unpack

from pydantic import JsonValue

from assistant.domain.errors import AssistantError
from assistant.domain.request import Matter, Request, State
from assistant.ledger.database import Database

Awaits = Literal[
    "setup", "model", "key", "budget", "attachment", "answer", "follow-up", "approval", "flood"
]

# No 0, 1, i, l or o: ids are read off one screen and typed on another.
_LETTERS, _DIGITS = "abcdefghjkmnpqrstuvwxyz", "23456789"


@dataclass(frozen=True, slots=True)
class Record:
    """A request as the ledger knows it."""

    id: str
    channel: str
    text: str
    subject: str
    received: datetime
    written: datetime
    changed: datetime
    parent: str | None
    thread: str
    """The id of the first request in the conversation."""
    reply_to: dict[str, JsonValue] | None
    state: State
    awaits: Awaits | None
    reason: str
    """Why it waits, failed or is partial, in words for the owner."""
    ending: State | None
    """Set while its outcome is being delivered: the state that follows."""
    round: int
    """Rises when an ended request is taken up again, as by `retry` or `approve`."""
    tainted: bool
    answer: str
    note: str | None
    model: str

    @property
    def is_open(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING, State.WAITING)


class Changes(TypedDict, total=False):
    awaits: Awaits | None
    reason: str
    ending: State | None
    round: int
    tainted: bool
    answer: str
    note: str | None
    model: str


_SELECT = f"SELECT {', '.join(field.name for field in fields(Record))} FROM requests"


def _record(row: sqlite3.Row) -> Record:
    values = dict(row)
    values["state"] = State(row["state"])
    values["ending"] = row["ending"] and State(row["ending"])
    values["reply_to"] = json.loads(row["reply_to"])
    return Record(**values)


class Requests:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, request: Request, now: datetime) -> Record:
        """Queues the request, or returns the one that already has its key."""
        with self._db.transaction():
            if known := self.with_key(request.channel, request.key):
                return known
            id = self._unused_id()
            self._db.run(
                "INSERT INTO requests (id, channel, key, received, changed, written, parent,"
                " thread, state, tainted, subject, reply_to, text, matter)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(id, request.channel, request.key, now, now, request.written, request.parent),
                self.get(request.parent).thread if request.parent else id,
                *(State.QUEUED, bool(request.matter), request.subject),
                *(json.dumps(request.reply_to), request.text),
                json.dumps([matter.model_dump() for matter in request.matter]),
            )
            return self.get(id)

    def _unused_id(self) -> str:
        id = secrets.choice(_LETTERS) + secrets.choice(_DIGITS)
        while len(id) < 4 or self.find(id):
            id += secrets.choice(_LETTERS + _DIGITS)
        return id

    def move(self, id: str, state: State, now: datetime, **changes: Unpack[Changes]) -> None:
        """What belonged to the old state (`awaits`, `reason`, `ending`) goes unless it is given."""
        values = {"awaits": None, "reason": "", "ending": None, **changes}
        assignments = "".join(f", {name} = ?" for name in values)
        self._db.run(
            f"UPDATE requests SET state = ?, changed = ?{assignments} WHERE id = ?",
            *(state, now, *values.values(), id),
        )

    def find(self, id: str) -> Record | None:
        return next(iter(self._select("WHERE id = ?", id.strip().lower())), None)

    def get(self, id: str) -> Record:
        if record := self.find(id):
            return record
        raise AssistantError(f"There is no request {id}.", fix="`status` lists the ids.")

    def with_key(self, channel: str, key: str) -> Record | None:
        return next(iter(self._select("WHERE channel = ? AND key = ?", channel, key)), None)

    def matter(self, id: str) -> list[Matter]:
        stored = self._db.value("SELECT matter FROM requests WHERE id = ?", id)
        return [Matter(**values) for values in json.loads(stored)]

    def all(self) -> list[Record]:
        return self._select("ORDER BY seq")

    def in_state(self, state: State) -> list[Record]:
        return self._select("WHERE state = ? ORDER BY seq", state)

    def awaiting(self, *causes: Awaits) -> list[Record]:
        """Those that have waited longest come first."""
        marks = ", ".join("?" * len(causes))
        where = f"WHERE state = 'waiting' AND awaits IN ({marks}) ORDER BY changed, seq"
        return self._select(where, *causes)

    def ended_since(self, moment: datetime, limit: int) -> list[Record]:
        """Newest first."""
        return self._select(
            "INDEXED BY requests_by_change WHERE changed >= ?"
            " AND state IN ('done', 'failed', 'cancelled') ORDER BY changed DESC, seq DESC LIMIT ?",
            *(moment, limit),
        )

    def thread_before(self, record: Record) -> list[Record]:
        """The earlier requests of its conversation, oldest first."""
        return self._select(
            "WHERE thread = ? AND seq < (SELECT seq FROM requests WHERE id = ?) ORDER BY seq",
            *(record.thread, record.id),
        )

    def link(self, token: str, id: str) -> None:
        """Lets a later message that cites the token, such as a Message-ID, find its thread."""
        self._db.run("INSERT OR IGNORE INTO thread_tokens VALUES (?, ?)", token, id)

    def linked(self, token: str) -> str | None:
        id: str | None = self._db.value("SELECT request FROM thread_tokens WHERE token = ?", token)
        return id

    def _select(self, clause: str, *parameters: object) -> list[Record]:
        return [_record(row) for row in self._db.rows(f"{_SELECT} {clause}", *parameters)]
