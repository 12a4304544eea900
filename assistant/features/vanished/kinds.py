"""What requests have put into the vault, each item as it last stood there.

A feature has its items looked after by providing a subclass of `Lines` or `Notes`.
"""

import json
import re
import zlib
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from assistant.base.patterns import regex
from assistant.base.text import digest, shorten
from assistant.core.context import Context
from assistant.core.handler import Writer
from assistant.ledger import Table
from assistant.ledger.journal import DELETED
from assistant.ledger.state import StateMap
from assistant.vault.changes import is_under
from assistant.vault.names import title_of
from assistant.vault.privacy import is_private
from assistant.vault.private_places import says_private
from assistant.vault.store import UnreadableNote
from assistant.vault.templates import template

_MOST_COMPARED = 50
SEEN_BEFORE = StateMap[str]("vanished:seen-before", "")
"""By kind, the digest of its note when a ledger of format 1 was migrated."""
_HEAD = regex(r"\A\ufeff?---\s*\n(.*?)^---", re.DOTALL | re.MULTILINE)
_PROPERTY = regex(r"^(\w+):(.*)", re.MULTILINE)
_RECENT_REPORT = timedelta(days=14)

ItemState = Literal["present", "missing", "asked", "told"]
"""A missing item is yet to be judged. Then the owner is asked about it, or told in the digest."""


class Item(NamedTuple):
    kind: str
    key: str
    """Names it within its kind's note or folder, wherever that is."""
    text: str
    """Its lines, or its whole note."""
    maker: str | None = None
    """The request. None for a line that the owner typed, which only tells new lines from old."""
    section: str = ""
    signature: str = ""
    state: ItemState = "present"


class OurWrite(NamedTuple):
    request: str | None
    key: str
    path: str
    at: datetime
    state: str
    after_digest: str
    created: bool
    hunks: Any


_COLUMNS = ", ".join(Item._fields)


class ItemTable(Table):
    def of(self, kind: str) -> dict[str, Item]:
        return {item.key: item for item in self._select("kind = ?", kind)}

    def in_state(self, state: ItemState) -> list[Item]:
        """Of those that are not present. In the order in which they were first seen."""
        return self._select("state != 'present' AND state = ?", state)

    def is_present(self, kind: str, key: str) -> bool:
        return bool(self._select("kind = ? AND key = ? AND state = 'present'", kind, key))

    def put(self, items: Iterable[Item]) -> None:
        for item in items:
            self._db.run(
                f"INSERT INTO items ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)"
                " ON CONFLICT (kind, key) DO UPDATE"
                " SET text = ?3, maker = ?4, section = ?5, signature = ?6, state = ?7",
                *item,
            )

    def drop(self, items: Iterable[Item]) -> None:
        for item in items:
            self._db.run("DELETE FROM items WHERE kind = ? AND key = ?", item.kind, item.key)

    def taken_back(self) -> list[Item]:
        """Those that are not present, and whose request has been undone or superseded."""
        return self._select(
            "state != 'present' AND EXISTS"
            " (SELECT 1 FROM writes WHERE request = maker AND writes.state = 'undone')"
        )

    def last_write(self) -> int:
        return self._db.value("SELECT max(seq) FROM writes") or 0

    def writes_after(self, seq: int, place: str) -> list[OurWrite]:
        """To this note or folder, oldest first."""
        rows = self._db.rows(
            f"SELECT {', '.join(OurWrite._fields)} FROM writes"
            " WHERE seq > ? AND instr(path || '/', ? || '/') = 1 ORDER BY seq",
            *(seq, place),
        )
        return [OurWrite(*row)._replace(hunks=json.loads(row["hunks"])) for row in rows]

    def last_version(self, path: str) -> tuple[int, str]:
        """The newest text of the note that the journal keeps, and the write that it followed."""
        sql = "SELECT max(seq), before FROM writes WHERE path = ? AND length(before)"
        [(seq, packed)] = self._db.rows(sql, path)
        return (seq - 1, zlib.decompress(packed).decode()) if seq else (0, "")

    def _select(self, where: str, *parameters: object) -> list[Item]:
        sql = f"SELECT {_COLUMNS} FROM items WHERE {where} ORDER BY +seq"
        return [Item(*row) for row in self._db.rows(sql, *parameters)]


class Kind(ABC):
    name: str
    """Its key in `[paths]`."""
    rank: int
    """Kinds are looked at, named to the owner and put back in this order."""
    is_open_work = True
    """Without this, it is only put back together with other items."""

    def __init__(self, context: Context) -> None:
        self.context, self.ledger, self.vault = context, context.ledger, context.vault
        self.table = ItemTable(context.ledger)
        self.place: str = getattr(context.settings.paths, self.name)

    @abstractmethod
    def look(self, known: dict[str, Item], after: int | None, now: datetime) -> dict[str, Item]:
        """All that is to be remembered from now on, with what has just gone as `missing`.

        `after` is the last write in the journal that `known` reflects. It is None at first.
        """

    @abstractmethod
    def label(self, item: Item, now: datetime) -> str | None:
        """As plain text. None if it is finished or past, so that nobody misses it."""

    @abstractmethod
    def marks(self, item: Item) -> set[Hashable]:
        """A note that has any of these holds the item."""

    @abstractmethod
    def marks_in(self, path: str, text: str) -> Iterable[Hashable]:
        """The marks that any note in the vault bears."""

    @abstractmethod
    def put_back(self, writer: Writer, items: list[Item]) -> None: ...

    def moved(self, item: Item, path: str, text: str) -> Item | None:
        """The item as it is now, if it is still to be looked after in that note.

        It is `told` if it no longer does its work from there.
        """
        return None


def _as_missing(items: Iterable[Item]) -> dict[str, Item]:
    """One that has been judged already stays as it is."""
    return {i.key: i._replace(state="missing") if i.state == "present" else i for i in items}


class Lines(Kind):
    """Items that are lines of one note."""

    def look(self, known: dict[str, Item], after: int | None, now: datetime) -> dict[str, Item]:
        text = self.vault.read(self.place) or ""
        expected = self._expected(known, after, text)
        found = {i.key: self._with_maker(i, expected.get(i.key)) for i in self._items_in(text)}
        self._compare(expected, found, now)
        new = [item for item in found.values() if item.key not in expected]
        gone = [item for key, item in expected.items() if key not in found and item.maker]
        return _as_missing(self._not_reworded(gone, new)) | found

    def put_back(self, writer: Writer, items: list[Item]) -> None:
        start = template(self.name, self.context.settings.paths)
        writer.edit(
            self.place, lambda text: self._with(text if text.strip() else start, items), start=start
        )

    def _expected(self, known: dict[str, Item], after: int | None, text: str) -> dict[str, Item]:
        """What we have written since counts, even if a stale save has replaced it already."""
        expected = dict(known)
        if after is None:  # The home may be older than its record of items.
            if self.ledger.state.get(SEEN_BEFORE[self.name]) == digest(text):
                return {}  # Whatever it lacks went before the upgrade.
            after, version = self.table.last_version(self.place)
            expected = self._ours_in(version)
        for write in self.table.writes_after(after, self.place):
            for hunk in write.hunks:
                for item in self._items_in("".join(hunk["removed"]), is_whole=False):
                    expected.pop(item.key, None)
            for hunk in write.hunks if write.state != "intended" else ():
                expected |= self._ours_in("".join(hunk["added"]))
        return expected

    def _with_maker(self, item: Item, old: Item | None) -> Item:
        """An unchanged line stays the same object, so that a long list is not held twice."""
        if old and (old.text, old.section, old.state) == (item.text, item.section, item.state):
            return old
        return item._replace(maker=old.maker if old else self._maker(item))

    def _compare(self, expected: dict[str, Item], found: dict[str, Item], now: datetime) -> None:
        """Tells of items that are still there, but as an older copy had them."""

    def _ours_in(self, text: str) -> dict[str, Item]:
        items = self._items_in(text, is_whole=False)
        return {item.key: item._replace(maker=self._maker(item)) for item in items}

    def _not_reworded(self, gone: list[Item], new: list[Item]) -> Iterator[Item]:
        """Each new line stands for at most one that went as it came."""
        alike = defaultdict(list)
        for item in new if gone else ():
            alike[self._wording(item)[0]].append(item)
        for item in gone:
            others = alike[self._wording(item)[0]] if item.state != "asked" else []
            reworded = (other for other in others[:_MOST_COMPARED] if self._rewords(item, other))
            if other := next(reworded, None):
                others.remove(other)
            else:
                yield item

    def _rewords(self, old: Item, new: Item) -> bool:
        one, other = (set(re.findall(r"\w+", self._wording(item)[1])) for item in (old, new))
        shared = len(one & other)
        return shared == min(len(one), len(other)) > 0 or 2 * shared > len(one | other)

    @abstractmethod
    def _items_in(self, text: str, *, is_whole: bool = True) -> Iterator[Item]:
        """The items do not name their makers yet."""

    @abstractmethod
    def _maker(self, item: Item) -> str | None: ...

    @abstractmethod
    def _wording(self, item: Item) -> tuple[Hashable, str]:
        """What a rewording leaves as it is, and the words."""

    @abstractmethod
    def _with(self, text: str, items: list[Item]) -> str: ...


class Notes(Kind):
    """Items that are notes of their own, in one folder."""

    noun: str
    same: tuple[str, ...]
    """The properties, or "" for the body, in which a note that was made again is equal."""
    own: tuple[str, ...] = ()
    """One of these alone tells a note that was renamed or moved, whatever else has changed."""

    def look(self, known: dict[str, Item], after: int | None, now: datetime) -> dict[str, Item]:
        """An empty note is missing. One that cannot be read stays as it was."""
        items = self._expected(known, after, now)
        for key, item in items.items():
            signature = self.vault.signature(self._path(item)) or ""
            if signature and signature == item.signature and item.state == "present":
                continue
            with suppress(UnreadableNote):
                if (text := self.vault.read(self._path(item))) and text.strip():
                    items[key] = item._replace(text=text, signature=signature, state="present")
                else:
                    items[key] = _as_missing([item])[key]
        return {key: item for key, item in items.items() if item.text}

    def label(self, item: Item, now: datetime) -> str | None:
        return self._named(item, self.noun, title_of(item.key.removesuffix("/SKILL.md")))

    def marks(self, item: Item) -> set[Hashable]:
        return self._marks(item.key, item.text, is_another=False)

    def marks_in(self, path: str, text: str) -> set[Hashable]:
        return self._marks(path, text, is_another=self._is_known(path))

    def put_back(self, writer: Writer, items: list[Item]) -> None:
        for item in items:
            path = self._path(item)
            found = self.vault.read(path)
            if not (found and found.strip()) and not writer.has_written(path):
                writer.put(path, found, item.text, created=found is None)

    def moved(self, item: Item, path: str, text: str) -> Item | None:
        if not is_under(path, self.place):
            return item._replace(state="told") if self.is_open_work else None
        if self._is_known(path):
            return None
        return Item(self.name, self._key(path), text, item.maker)

    def _expected(
        self, known: dict[str, Item], after: int | None, now: datetime
    ) -> dict[str, Item]:
        expected = dict(known)
        for write in self.table.writes_after(after or 0, self.place):
            key = self._key(write.path)
            if write.after_digest == DELETED:
                expected.pop(key, None)
            elif key in known and write.state == "written":
                expected[key] = known[key]._replace(state="present", signature="")
            elif key not in known and write.created and write.request:
                is_lost = write.state == "written" and not self.vault.signature(write.path)
                text = self._recalled(write) if is_lost else ""
                expected[key] = Item(self.name, key, text, write.request)
        return expected

    def _named(self, item: Item, noun: str, title: str) -> str:
        """A model may read Status.md and the log."""
        is_hidden = says_private(item.text) or is_private(self.context, self._path(item))
        return f"a private {noun}" if is_hidden else f"the {noun} “{shorten(title, 80)}”"

    def _recalled(self, write: OurWrite) -> str:
        """What else the ledger knows of a note that went before it was ever read here."""
        return ""

    def _marks(self, path: str, text: str, *, is_another: bool) -> set[Hashable]:
        """It does without a YAML parser, which would be slow over a whole vault."""
        head = _HEAD.match(text)
        pairs = _PROPERTY.findall(head[1]) if head else []
        values = {name: value.strip(" \r\"'") for name, value in pairs}
        values[""] = " ".join(text[head.end() if head else 0 :].split())
        values["/"] = PurePosixPath(path).name
        own = {(name, values[name]) for name in self.own if values.get(name) and not is_another}
        same = tuple(values.get(name, "") for name in self.same)
        return {*own, *([same] if any(same) else [])}

    def _is_known(self, path: str) -> bool:
        return is_under(path, self.place) and self.table.is_present(self.name, self._key(path))

    def _path(self, item: Item) -> str:
        return f"{self.place}/{item.key}"

    def _key(self, path: str) -> str:
        return path.removeprefix(f"{self.place}/")


class ReportItems(Notes):
    """Clearing them out is ordinary, so only recent ones count, and alone they ask nothing."""

    name, noun = "reports", "report"
    rank = 7
    same, own = ("request", ""), ("", "/")
    is_open_work = False

    def label(self, item: Item, now: datetime) -> str | None:
        return super().label(item, now) if self._is_recent(item, now) else None

    def _expected(
        self, known: dict[str, Item], after: int | None, now: datetime
    ) -> dict[str, Item]:
        expected = super()._expected(known, after, now)
        return {k: i for k, i in expected.items() if i.state == "asked" or self._is_recent(i, now)}

    def _is_recent(self, item: Item, now: datetime) -> bool:
        assert item.maker
        return now - self.ledger.requests.get(item.maker).changed < _RECENT_REPORT
