"""The last good reading of each event note, and the reminders that have fired."""

import json
import sqlite3
from dataclasses import dataclass, fields
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from assistant.ledger.database import Database
from calendars import Event


@dataclass(frozen=True, slots=True)
class EventRow:
    path: str
    calendar: str
    event: Event
    signature: str
    """The note's size and time when it was read."""
    reminded_until: datetime
    remind_at: datetime | None
    gone: bool = False
    """A deleted note keeps its row, so that SEQUENCE still rises if it comes back."""


class Events:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, row: EventRow) -> None:
        values = {
            field.name: getattr(row.event, field.name) for field in fields(Event) if field.init
        }
        self._db.run(
            "INSERT OR REPLACE INTO events"
            " (path, calendar, uid, signature, gone, reminded_until, remind_at, event)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            *(row.path, row.calendar, row.event.uid, row.signature, row.gone),
            *(row.reminded_until, row.remind_at, json.dumps(values, default=_encode_time)),
        )

    def remove(self, path: str) -> None:
        self._db.run("UPDATE events SET gone = 1, remind_at = NULL WHERE path = ?", path)

    def signatures(self) -> dict[str, str]:
        sql = "SELECT path, signature FROM events WHERE NOT gone"
        return {path: signature for path, signature in self._db.rows(sql)}

    def at(self, path: str) -> EventRow | None:
        return next(iter(self._select("path = ?", path)), None)

    def with_uid(self, uid: str) -> list[EventRow]:
        """Deleted ones too."""
        return self._select("uid = ?", uid)

    def current(self, calendar: str | None = None) -> list[EventRow]:
        return self._select("NOT gone AND calendar = coalesce(?, calendar)", calendar)

    def due_reminders(self, now: datetime) -> list[EventRow]:
        return self._select("remind_at <= ? ORDER BY remind_at", now)

    def next_reminder(self) -> datetime | None:
        moment: datetime | None = self._db.value(
            "SELECT remind_at FROM events WHERE remind_at IS NOT NULL ORDER BY remind_at LIMIT 1"
        )
        return moment

    def record_occurrence(self, item: str, due: datetime, now: datetime, ending: str) -> bool:
        """False if it has a row already: a clock that jumps back fires nothing twice."""
        sql = "INSERT OR IGNORE INTO occurrences VALUES (?, ?, ?, ?)"
        return self._db.run(sql, item, due, now, ending) == 1

    def _select(self, where: str, *parameters: object) -> list[EventRow]:
        rows = self._db.rows(f"SELECT * FROM events WHERE {where}", *parameters)
        return [_event_row(row) for row in rows]


def _event_row(row: sqlite3.Row) -> EventRow:
    values = json.loads(row["event"], object_hook=_decode_time)
    event = Event(**{k: tuple(v) if isinstance(v, list) else v for k, v in values.items()})
    return EventRow(
        *(row["path"], row["calendar"], event, row["signature"]),
        *(row["reminded_until"], row["remind_at"], row["gone"]),
    )


def _encode_time(value: date) -> dict[str, Any]:
    if isinstance(value, datetime):
        wall = value.replace(tzinfo=None).isoformat()
        return {"wall": wall, "zone": str(value.tzinfo), "fold": value.fold}
    return {"day": value.isoformat()}


def _decode_time(values: dict[str, Any]) -> object:
    if "wall" in values:
        wall = datetime.fromisoformat(values["wall"])
        return wall.replace(tzinfo=ZoneInfo(values["zone"]), fold=values["fold"])
    return date.fromisoformat(values["day"]) if "day" in values else values
