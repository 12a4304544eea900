"""The index file. It holds stems and no readable text; any process may bring it up to date."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

from assistant.config.home import Home
from assistant.domain.disk import is_disk_full
from assistant.domain.errors import AssistantError, Unavailable
from assistant.recall.query import any_of
from assistant.recall.scanning import Signature
from assistant.recall.words import stems

T = TypeVar("T")

VERSION = 4
"""Raise it with any change to the tables, the stems or what a document holds."""

Source = Literal["vault", "ledger"]
Kind = Literal["note", "aside", "result", "request"]
"""An aside comes after all else. A result is a request that a model answered."""

_TABLES = (
    "CREATE TABLE documents (id INTEGER PRIMARY KEY, source, key, signature, UNIQUE (source, key))",
    "CREATE INDEX documents_by_signature ON documents (source, signature)",
    "CREATE VIRTUAL TABLE texts USING fts5(kind, title, body, tokenize = ascii)",
    "CREATE TABLE stems (stem PRIMARY KEY, backwards) WITHOUT ROWID",
    "CREATE INDEX stems_by_ending ON stems (backwards)",
    "CREATE TABLE scanned AS SELECT '' AS since",
)
_SHORTEST_PART = 4
_MOST_COMPOUNDS = 20


class Document(NamedTuple):
    key: str
    """A note's path or a request's id."""
    kind: Kind
    title: str = ""
    body: str = ""


class _OtherVersion(sqlite3.DatabaseError):
    pass


def with_index(home: Home, use: Callable[["Index"], T]) -> T:
    """If the file is damaged or of another version, `use` is called again with an empty one."""
    file = home.search_index
    try:
        try:
            with closing(Index(file)) as index:
                return use(index)
        except sqlite3.DatabaseError as error:
            is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            if is_busy or is_disk_full(error):
                raise
        for suffix in ("", "-wal", "-shm"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
        with closing(Index(file)) as index:
            return use(index)
    except (sqlite3.Error, OSError) as error:
        raise (Unavailable if is_disk_full(error) else AssistantError)(
            f"The search index {file} cannot be used: {error}.", fix="Check the disk."
        ) from None


class Index:
    def __init__(self, file: Path) -> None:
        self._db = sqlite3.connect(file, timeout=30, isolation_level=None)
        try:
            self._db.execute("PRAGMA synchronous = NORMAL")
            if self._version() != VERSION:
                self._create()
        except sqlite3.Error:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @property
    def scanned_since(self) -> str:
        """The daemon's list of changes that had begun before all notes were last looked at."""
        return self._column("SELECT since FROM scanned", ())[0]

    @scanned_since.setter
    def scanned_since(self, since: str) -> None:
        self._db.execute("UPDATE scanned SET since = ?", [since])

    def signatures(
        self, source: Source, among: Sequence[str] | None = None
    ) -> dict[str, Signature]:
        sql = "SELECT key, signature FROM documents WHERE source = ?"
        if among is not None:
            sql += f" AND key IN ({', '.join('?' * len(among))})"
        return dict(self._db.execute(sql, [source, *(among or ())]))

    def newest(self, source: Source) -> tuple[str, Signature]:
        """The key with the highest signature, or "" and 0."""
        sql = "SELECT key, signature FROM documents WHERE source = ? ORDER BY 2 DESC LIMIT 1"
        return self._db.execute(sql, [source]).fetchone() or ("", 0)

    def put(self, source: Source, documents: Iterable[tuple[Document, Signature]]) -> None:
        """Each with its signature. The slow part comes before the lock, which others wait for."""
        rows = [(d, signature, stems(d.title), stems(d.body)) for d, signature in documents]
        seen = {each for _, _, title, body in rows for each in {*title, *body} if each.isalpha()}
        with self._transaction():
            for document, signature, title, body in rows:
                self._delete(source, document.key)
                sql = "INSERT INTO documents VALUES (NULL, ?, ?, ?)"
                id = self._db.execute(sql, (source, document.key, signature)).lastrowid
                self._db.execute(
                    "INSERT INTO texts (rowid, kind, title, body) VALUES (?, ?, ?, ?)",
                    (id, document.kind, f" {' '.join(title)} ", f" {' '.join(body)} "),
                )
            sql = "INSERT OR IGNORE INTO stems VALUES (?, ?)"
            self._db.executemany(sql, ((each, each[::-1]) for each in seen))

    def remove(self, source: Source, keys: Iterable[str]) -> None:
        with self._transaction():
            for key in keys:
                self._delete(source, key)

    def relatives(self, stem: str) -> list[str]:
        """Known stems that begin or end with this one, or that it begins or ends with."""
        if len(stem) < _SHORTEST_PART or not stem.isalpha():
            return []
        found = []
        for column, start in (("stem", stem), ("backwards", stem[::-1])):
            sql = f"SELECT stem FROM stems WHERE {column} > ? AND {column} < ?"
            bounds = (start, f"{start}\U0010ffff", _MOST_COMPOUNDS)
            found += self._column(f"{sql} ORDER BY length(stem) LIMIT ?", bounds)
        parts = [p for n in range(_SHORTEST_PART, len(stem)) for p in (stem[:n], stem[-n:])]
        marks = ", ".join("?" * len(parts))
        return found + self._column(f"SELECT stem FROM stems WHERE stem IN ({marks})", parts)

    def size(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM documents").fetchone()[0])

    def count(self, forms: Iterable[str]) -> int:
        sql = "SELECT count(*) FROM texts WHERE texts MATCH ?"
        return int(self._db.execute(sql, [any_of(forms)]).fetchone()[0])

    def candidates(self, forms: Iterable[str], kinds: Sequence[Kind], limit: int) -> list[Document]:
        """The best by BM25. Title and body are stems, each with a space on both sides."""
        sql = (
            "SELECT key, kind, title, body FROM ("
            " SELECT rowid AS id FROM texts WHERE texts MATCH ?"
            " ORDER BY bm25(texts, 0, 8, 1), rowid DESC LIMIT ?"
            ") JOIN documents USING (id) JOIN texts ON texts.rowid = id"
        )
        expression = f"{any_of(forms)} AND kind: ({' OR '.join(kinds)})"
        return list(map(Document._make, self._db.execute(sql, (expression, limit))))

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _create(self) -> None:
        with self._transaction():
            if self._version() not in (0, VERSION):
                raise _OtherVersion
            if not self._version():
                for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                    self._db.execute(statement)

    def _delete(self, source: Source, key: str) -> None:
        for id in self._column(
            "SELECT id FROM documents WHERE source = ? AND key = ?", (source, key)
        ):
            self._db.execute("DELETE FROM texts WHERE rowid = ?", [id])
            self._db.execute("DELETE FROM documents WHERE id = ?", [id])

    def _column(self, sql: str, parameters: Sequence[object]) -> list[str]:
        return [row[0] for row in self._db.execute(sql, parameters)]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield
