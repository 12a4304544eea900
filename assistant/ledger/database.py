"""The SQLite connection: transactions, and opening a ledger of any released version."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from assistant.domain.errors import AssistantError
from assistant.ledger.schema import MIGRATIONS

sqlite3.register_adapter(datetime, datetime.timestamp)
sqlite3.register_converter("MOMENT", lambda raw: datetime.fromtimestamp(float(raw), UTC))
sqlite3.register_converter("FLAG", lambda raw: raw != b"0")


class Database:
    """One connection, shared by the threads of a process. Other processes open their own."""

    def __init__(self, file: Path) -> None:
        self._lock = threading.RLock()
        try:
            self._connection = sqlite3.connect(
                file,
                timeout=30,
                isolation_level=None,
                check_same_thread=False,
                detect_types=sqlite3.PARSE_DECLTYPES,
            )
            self._connection.row_factory = sqlite3.Row
            self.run("PRAGMA journal_mode = WAL")
            # A commit must survive a power cut: channels acknowledge right after it.
            self.run("PRAGMA synchronous = FULL")
            self.run("PRAGMA cache_size = -512")
            self._migrate(file)
        except sqlite3.DatabaseError as error:
            raise AssistantError(
                f"The ledger {file} cannot be opened: {error}.",
                fix="It was left as it is. Check the disk, or put a backup in its place.",
            ) from None

    def _migrate(self, file: Path) -> None:
        if self.value("PRAGMA user_version") == len(MIGRATIONS):
            return
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > len(MIGRATIONS):
                raise AssistantError(
                    f"The ledger {file} was written by a newer Vault Assistant.",
                    fix="Update this one.",
                )
            for migration in MIGRATIONS[version:]:
                for statement in migration.split(";\n"):
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def run(self, sql: str, *parameters: Any) -> int:
        """Returns the number of rows changed."""
        with self._lock:
            return self._connection.execute(sql, parameters).rowcount

    def rows(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    def pairs(self, sql: str, *parameters: Any) -> dict[Any, Any]:
        """The second column by the first."""
        return {row[0]: row[1] for row in self.rows(sql, *parameters)}

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        with self._lock:
            row = self._connection.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def revision(self) -> tuple[int, int]:
        """Differs after any change, by this process or another."""
        with self._lock:
            return self._connection.total_changes, self.value("PRAGMA data_version")

    def damage(self) -> str:
        """The first thing that SQLite finds wrong with the file, or nothing."""
        try:
            verdict = self.value("PRAGMA integrity_check(1)")
        except sqlite3.DatabaseError as error:
            return str(error)
        return "" if verdict == "ok" else " ".join(verdict.split())

    def close(self) -> None:
        with self._lock:
            self._connection.close()
