"""Keeping the ledger's items equal to the vault, and telling the owner of those that vanish.

Deleting one item is ordinary, and gets a line in the digest. Several at once may be an old copy of
the vault or a stale save, which nothing here can tell from the owner's wish. So the owner is asked.
"""

import re
import time
from collections import defaultdict
from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import PurePosixPath
from uuid import uuid4

from assistant.base.errors import AssistantError
from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.core.context import Context
from assistant.core.feature import provided_subclasses
from assistant.core.handler import Handler, Writer
from assistant.core.service import Service, Stage
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.request import Request, State
from assistant.features.backup import IS_UNRELATED, Takeover
from assistant.features.sync import may_be_copy
from assistant.features.vanished.kinds import SEEN_BEFORE, Item, ItemTable, Kind, Lines
from assistant.ledger.notices import NoticeKind
from assistant.ledger.requests import Record
from assistant.ledger.state import StateVar
from assistant.vault.changes import is_under
from assistant.vault.conflicts import conflict_original
from assistant.vault.names import is_digest
from assistant.vault.store import UnreadableNote

VAULT = "vault"
"""The channel of the requests that this feature makes."""

_LOOKED = StateVar[float]("vanished:looked", 0)
"""The day, by the machine's clock, on which nothing was last left to search for."""
_WRITES = StateVar[dict[str, int]]("vanished:writes", {})
"""By kind, the journal's last write when its items were last looked at."""
_QUESTION = StateVar[str]("vanished:question", "")
"""The id of the request that asks the owner."""
_ASKED = StateVar[str]("vanished:asked", "")
"""A digest of the items that it asks about."""
# This is longer than a list and its conflict copy take to be merged.
_LEAST_SETTLE = 3.0
_TOLD_KEPT = 30
_NAMED = 100
_DAY = 86_400
# An item may be copied to its new place some time before it is deleted from the old.
_DAYS_BEFORE = 7
_BACKUP = regex(r"(?:backups?|sicherung(?:en)?|(?<![a-z])(?:bak|copy|kopie))[\W\d_]*$")
_SECTION = regex(r"^#+ +(High|Medium|Low)\b", re.MULTILINE)


def _kinds_of(context: Context) -> dict[str, Kind]:
    kinds = provided_subclasses(Kind)
    return {kind.name: kind(context) for kind in sorted(kinds, key=lambda kind: kind.rank)}


def _find(context: Context, items: list[Item]) -> dict[Item, Item | None]:
    """Those that some note holds after all, each with what `Kind.moved` makes of it."""
    kinds, found = _kinds_of(context), dict[Item, Item | None]()
    wanted: dict[str, dict[Hashable, list[Item]]] = defaultdict(lambda: defaultdict(list))
    for item in items:
        for mark in kinds[item.kind].marks(item):
            wanted[item.kind][mark].append(item)
    for path, text in _likely_notes(context, items) if items else ():
        for name, marks in wanted.items():
            # A report may quote anything, and that keeps nothing alive.
            if name == "reports" or not is_under(path, context.settings.paths.reports):
                for mark in kinds[name].marks_in(path, text):
                    for item in marks.pop(mark, ()):
                        found.setdefault(item, kinds[name].moved(item, path, text))
    return found


def _likely_notes(context: Context, items: list[Item]) -> Iterator[tuple[str, str]]:
    """A large vault takes too long to read, and a note that took something in has changed.

    One that went along with its folder has not, but it has kept its name.
    """
    paths, vault = context.settings.paths, context.vault
    since = (context.ledger.state.get(_LOOKED) - _DAYS_BEFORE) * _DAY
    names = {item.key.rpartition("/")[2] for item in items}
    places = {paths.archive, *(getattr(paths, item.kind) for item in items)}
    for path in vault.notes():
        changed = int((vault.signature(path) or "0").split()[-1]) / 1e9
        is_likely = changed > since or path.rpartition("/")[2] in names
        if is_likely or any(is_under(path, place) for place in places):
            is_copy = conflict_original(path) or may_be_copy(path, paths.todo)
            with suppress(AssistantError):
                text = None if is_copy or is_digest(paths, path) else vault.read(path)
                if text and not _is_backup(context, path, text):
                    yield path, text


def _is_backup(context: Context, path: str, text: str) -> bool:
    """It lies in a folder of that name, or is a whole to-do list that is named after ours."""
    paths = context.settings.paths
    if any(is_under(path, place) for place in vars(paths).values()):
        return False
    note, name = PurePosixPath(path.casefold()), PurePosixPath(paths.todo.casefold()).stem
    if any(map(_BACKUP.search, note.parent.parts)):
        return True
    is_namesake = note.stem.startswith(name) or _BACKUP.search(note.stem)
    return bool(is_namesake and len(set(_SECTION.findall(text))) > 1)


class PutBack(Effect):
    """No rule or tool offers this. The items are those that the ledger has as `asked`."""

    is_command = True
    is_about_memory = True
    quotes_private_notes = True

    kind: str = "put_back"
    labels: tuple[str, ...]


class PutBackHandler(Handler[PutBack]):
    def apply(self, writer: Writer) -> Receipt:
        """Names and block ids stay as they were, and with them what is known of their origin."""
        table = ItemTable(self.ledger)
        asked = table.in_state("asked")
        spared = {*table.taken_back(), *_find(self.context, asked)}
        for name, kind in _kinds_of(self.context).items():
            if items := [item for item in asked if item.kind == name and item not in spared]:
                kind.put_back(writer, items)
        return Receipt(text=f"Back in the vault: {_listed(self.effect.labels)}")

    def describe(self) -> str:
        return f"Put back {_listed(self.effect.labels)}"

    def itemised(self) -> list[str]:
        labels = self.effect.labels
        more = [f"{len(labels) - _NAMED:,} more"] if len(labels) > _NAMED else []
        return [f"Put back {label}" for label in (*labels[:_NAMED], *more)] or [self.describe()]


def _listed(labels: tuple[str, ...]) -> str:
    more = f" and {len(labels) - _NAMED:,} more" if len(labels) > _NAMED else ""
    return ", ".join(labels[:_NAMED]) + more


class VanishedItems(Service):
    """It comes after the merge of conflict copies, and before the services that forget a note."""

    name = "Vanished items"
    stage = Stage.READ

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._items, self._kinds = ItemTable(self.ledger), _kinds_of(context)
        self._followers = {
            kind: context.changes.follow(partial(_concerns, kind.place))
            for kind in self._kinds.values()
        }
        self._settle = context.settle_seconds and max(context.settle_seconds, _LEAST_SETTLE)
        self._due: float | None = time.monotonic() + self._settle
        """When to judge what is missing."""
        self._revision: object = None
        self._intact: dict[Kind, dict[str, Item]] = {}
        """The items of each list that lacks none. Only the next look changes those rows."""

    def tick(self, now: datetime) -> float | None:
        for kind, follower in self._followers.items():
            if follower.is_stale:
                with follower.looking(), self.context.home.lock("delivery", wait=True):
                    self._look(kind, now)
        if self._due is not None and (wait := self._due - time.monotonic()) > 0:
            return wait
        if self._due is not None or self._revision != self.ledger.revision():
            self._judge(now)
            self._revision = self.ledger.revision()
        return None

    def _look(self, kind: Kind, now: datetime) -> None:
        known = self._intact.pop(kind, None) or self._items.of(kind.name)
        with suppress(UnreadableNote):  # Another service names such a note.
            items = self._record(kind, known, now)
            # Whole notes would take too much memory.
            if isinstance(kind, Lines) and all(item.state == "present" for item in items.values()):
                self._intact[kind] = items

    def _record(self, kind: Kind, known: dict[str, Item], now: datetime) -> dict[str, Item]:
        """Stores the items as they are now, and returns them."""
        writes = self.ledger.state.get(_WRITES)
        with self.ledger.transaction():
            items = kind.look(known, writes.get(kind.name), now)
            changed = [item for key, item in items.items() if item != known.get(key)]
            self._items.drop(known[key] for key in known.keys() - items.keys())
            self._items.put(changed)
            self.ledger.state.set(_WRITES, writes | {kind.name: self._items.last_write()})
            for item in changed:
                if item.key in known and known[item.key].state == "told":
                    self.ledger.notices.drop_news(_notice(item))
            if changed and any(item.state in ("missing", "asked") for item in items.values()):
                self._due = time.monotonic() + self._settle
        return items

    def _judge(self, now: datetime) -> None:
        id = self.ledger.state.get(_QUESTION)
        question = self.ledger.requests.get(id) if id else None
        if question and question.ending:
            return  # It is being delivered.
        # Nobody can name or put back the items of a feature that was removed.
        self._items.drop(
            item
            for item in (*self._items.in_state("missing"), *self._items.in_state("asked"))
            if item.kind not in self._kinds
        )
        missing, asked = self._items.in_state("missing"), self._items.in_state("asked")
        if question and question.state in (State.DONE, State.CANCELLED):
            with self.ledger.transaction():  # Whatever was not put back is let go.
                self._items.drop(asked)
                self.ledger.state.delete(_QUESTION)
            question, asked = None, []
        labels = {i: self._kinds[i.kind].label(i, now) for i in missing}
        sought = [item for item in missing if labels[item]] + asked
        found = _find(self.context, sought) if self._due is not None else {}
        with self.ledger.transaction():
            if question and self.ledger.requests.get(question.id) != question:
                return  # A command has just answered it.
            spared = {*found, *self._items.taken_back(), *(i for i in missing if not labels[i])}
            self._items.drop(spared)
            self._items.put(i for i in found.values() if i and i.state == "present")
            idle = {
                i: labels[i] for i in missing if (moved := found.get(i)) and moved.state == "told"
            }
            what = "Moved out of the assistant's folders, and so switched off"
            self._tell("news", what, idle, now)
            gone = [item for item in missing if item not in spared]
            if len(gone) > 1 and any(self._kinds[item.kind].is_open_work for item in gone):
                self._items.put(item._replace(state="asked") for item in gone)
            else:
                self._tell("aside", "No longer in the vault", {i: labels[i] for i in gone}, now)
            self._ask(question, now)
            if self._due is not None or not question:
                self.ledger.state.set(_LOOKED, time.time() // _DAY)
        self._due = None

    def _tell(
        self, kind: NoticeKind, what: str, labels: dict[Item, str | None], now: datetime
    ) -> None:
        if labels:
            first, *rest = labels
            more = f" and {len(rest):,} more" if rest else ""
            text = f"{what}: {labels[first]}{more}."
            self.ledger.notices.add(f"{_notice(first)}-{uuid4().hex}", kind, text, now)
            # The latest are kept, so that the line is withdrawn if one comes back.
            self._items.drop([*self._items.in_state("told")[:-_TOLD_KEPT], *rest])
            self._items.put([first._replace(state="told")])

    def _ask(self, question: Record | None, now: datetime) -> None:
        """One question stands for all that is missing, and keeps its id as that changes."""
        ledger, asked = self.ledger, self._items.in_state("asked")
        if not asked:
            if question:
                ledger.withdraw(question.id, State.CANCELLED, "Nothing is missing any more.", now)
            return
        keys = digest(repr([(item.kind, item.key) for item in asked]))
        if question and question.state != State.QUEUED and ledger.state.get(_ASKED) == keys:
            return
        if not question:
            text = "Several items have vanished from the vault"
            request = Request(channel=VAULT, key=uuid4().hex, text=text, written=now)
            question = ledger.requests.add(request, now)
        asked_at = question.received.astimezone(now.tzinfo)  # when all of them were open
        labels = tuple(filter(None, (self._kinds[i.kind].label(i, asked_at) for i in asked)))
        makers = map(ledger.requests.get, {item.maker for item in asked if item.maker})
        ledger.effects.move(question.id, "held", "dropped")
        ledger.effects.add(question.id, question.round, PutBack(labels=labels), "held")
        is_foreign = any(maker.tainted for maker in makers)
        ledger.requests.move(question.id, State.RUNNING, now, ending=State.DONE, tainted=is_foreign)
        ledger.state.set(_QUESTION, question.id)
        ledger.state.set(_ASKED, keys)


def _concerns(place: str, rel: str) -> bool:
    return not rel.endswith(".ics") and (is_under(rel, place) or is_under(place, rel))


def _notice(item: Item) -> str:
    return f"vanished-{digest(item.kind + item.key)}"


_HAS_LOOKED = f"'{_WRITES.name}' IN (SELECT name FROM later.state) AND NOT {IS_UNRELATED}"
TAKEOVER = Takeover(
    states=[SEEN_BEFORE],
    statements=[
        # What the owner has deleted or undone since is not missed.
        f"DELETE FROM main.items WHERE {_HAS_LOOKED}",
        "INSERT INTO main.items SELECT seq, kind, key, text, maker, section, signature, 'present'"
        f" FROM later.items WHERE {_HAS_LOOKED} AND state != 'told'"
        " AND (maker IS NULL OR maker IN (SELECT id FROM main.requests))",
        "INSERT OR REPLACE INTO main.state SELECT name, key, (SELECT json_group_object(kind.key,"
        " (SELECT coalesce(max(seq), 0) FROM main.writes)) FROM json_each(theirs.value) AS kind)"
        f" FROM later.state AS theirs WHERE name = '{_WRITES.name}' AND {_HAS_LOOKED}",
    ],
)
