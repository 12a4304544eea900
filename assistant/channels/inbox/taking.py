"""Comparing what a note holds with what it held, and turning the difference into requests."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import PurePosixPath
from uuid import uuid4

from assistant.channels.inbox.dropped import is_known, is_known_recording
from assistant.channels.inbox.reading import Jot
from assistant.channels.inbox.recordings import as_matter, embedded_files, identity_of, is_embedded
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.context import Context
from assistant.delivery.superseding import has_dates, supersede
from assistant.domain.errors import AssistantError
from assistant.domain.request import Request
from assistant.domain.wording import shorten
from assistant.ledger.jottings import Jotting
from assistant.ledger.requests import Record
from assistant.vault.links import embedded_recordings
from assistant.vault.revisions import Revision, revision

# Holding a request takes several writes, so more than these are refused and stay in the note.
_MOST_HELD = 10_000
# Beyond this many pairs the note was rewritten rather than corrected.
_MOST_COMPARISONS = 20_000
# Lines that were jotted further apart than this never stood in the note together.
_NEIGHBOURS = 10
# Lines that are added at the end after this long are a habit, such as the weekly shopping.
_HABIT = timedelta(days=3)
_UNNAMED = re.compile(r"(?:untitled|unbenannt|ohne titel|note|notiz)?[\W\d]*", re.IGNORECASE)


@dataclass
class Taking:
    """One reading of the settled notes. Use it inside a transaction, and call `finish`."""

    context: Context
    now: datetime

    def __post_init__(self) -> None:
        self._ledger = self.context.ledger
        self._taken: list[Record] = []

    def inbox(self, path: str, jots: list[Jot], written: datetime) -> None:
        known, vanished = _match(jots, self._ledger.jottings.present(path))
        _refuse_deluge(path, known.count(None))
        returned = self._returned(path, jots, known, vanished)
        for jotting in returned.values():
            self._ledger.jottings.move(jotting, "present")
        new = [jot for n, jot in enumerate(jots) if not known[n] and n not in returned]
        revisable = list(vanished) if len(new) * len(vanished) <= _MOST_COMPARISONS else []
        for jotting in vanished:
            self._ledger.jottings.move(jotting, "gone")
        for jot in new:
            self._take(path, jot, written, revisable)

    def conflict_copy(self, path: str, jots: list[Jot], written: datetime) -> None:
        """Only lines that we never saw are news. They are filed under the inbox at `path`."""
        # A line that the copy holds too was not revised there, however like it a new one is.
        present = _match(jots, self._ledger.jottings.present(path))[1]
        unseen = [jot for jot in jots if not self._ledger.jottings.latest_with(jot.identity)]
        _refuse_deluge(f"A conflict copy of {path}", len(unseen))
        if len(unseen) * len(present) > _MOST_COMPARISONS:
            present = []
        for jot in unseen:
            if not any(revision(jot.identity, line.text) == "extended" for line in present):
                self._take(path, jot, written, present, in_copy=True)

    def dropped_note(self, path: str, jot: Jot, written: datetime) -> None:
        if is_known(self.context, path, jot):
            return
        earlier = self._ledger.jottings.present(path)
        self._ledger.jottings.forget_note(path)
        self._take(path, jot, written, earlier)

    def dropped_recording(self, path: str, written: datetime) -> None:
        jottings = self._ledger.jottings
        identity = identity_of(self.context, path)
        if not identity or is_known_recording(self.context, path, identity):
            return
        jottings.forget_note(path)
        if is_embedded(self.context, path):
            jottings.add(path, identity, None, "copy")
            return
        request = Request(
            channel="inbox",
            key=uuid4().hex,
            text="",
            subject=PurePosixPath(path).name,
            written=written,
            matter=(as_matter(self.context, path),),
        )
        self._taken.append(accept(self.context, request, self.now))
        jottings.add(path, identity, self._taken[-1].id)

    def finish(self) -> None:
        if len(self._taken) > MAX_AT_ONCE:
            hold_flood(self._ledger, self._taken, self.now)

    def _returned(
        self, path: str, jots: list[Jot], known: list[Jotting | None], vanished: list[Jotting]
    ) -> dict[int, Jotting]:
        """Old lines that sync brought back, by position. One line typed again is not among them."""
        texts = {jot.identity for jot, present in zip(jots, known, strict=True) if not present}
        absent = {text: self._ledger.jottings.absent(path, text) for text in texts}
        old = {
            position: absent[jot.identity].pop()
            for position, jot in enumerate(jots)
            if not known[position] and absent[jot.identity]
        }
        numbers = {jotting.seq for jotting in old.values()}
        order = _with_continued(jots, known, vanished)
        # A stale version of the note takes newer lines away, or has its old ones above them.
        end = (
            len(jots) if vanished else max((n for n, line in enumerate(known) if line), default=-1)
        )
        together = {n: jotting for n, jotting in old.items() if _has_neighbour(jotting, numbers)}
        surely = {
            position: jotting
            for position, jotting in old.items()
            if jotting.place == "copy"
            or (position in together and position < end)
            or _is_in_old_place(jotting, order[position + 1 :])
        }
        appended = {n: line for n, line in together.items() if n not in surely}
        if len(appended) < len(together):  # sync is at work
            return surely | {n: line for n, line in appended.items() if self._is_recent(line)}
        return surely | self._unless_typed_again(appended)

    def _unless_typed_again(self, appended: dict[int, Jotting]) -> dict[int, Jotting]:
        """Old neighbours at the very end may be sync's work or the owner's, so the owner is told.

        Sync keeps their order, and an owner who was told and writes them once more means it.
        """
        told = self._ledger.marks.get("inbox:doubted") or []
        doubted = {
            position: line
            for position, line in appended.items()
            if self._is_recent(line) and line.seq not in told
        }
        numbers = [line.seq for line in doubted.values()]
        if not doubted or numbers != sorted(numbers):
            return {}
        self._ledger.marks.set("inbox:doubted", numbers)
        first = shorten(doubted[min(doubted)].text, 60)
        text = (
            f"Old inbox lines are back, from “{first}” on. Sync can do that, so they were not run"
            " again. If you meant them, write them once more."
        )
        self._ledger.notices.add(f"returned-{uuid4().hex}", "trouble", text, self.now)
        return doubted

    def _is_recent(self, jotting: Jotting) -> bool:
        """A line from before `init` has no age, and is never run unasked."""
        record = self._ledger.requests.get(jotting.request) if jotting.request else None
        return record is None or self.now - record.received < _HABIT

    def _take(
        self,
        path: str,
        jot: Jot,
        written: datetime,
        candidates: list[Jotting],
        in_copy: bool = False,
    ) -> None:
        old, how = _revised(jot, candidates)
        replaced = self._ledger.requests.get(old.request) if old and old.request else None
        if how == "corrected" and not replaced:  # tidying a line from before `init` asks nothing
            self._ledger.jottings.add(path, jot.identity, None, "copy" if in_copy else "present")
            return
        if replaced and (how == "corrected" or has_dates(self._ledger, replaced.id)):
            written = replaced.written  # its "tomorrow" still means the same day
        request = Request(
            channel="inbox",
            key=uuid4().hex,
            text=jot.words,
            subject="" if _UNNAMED.fullmatch(jot.title) or not jot.words else jot.title,
            written=written,
            matter=jot.matter,
        )
        record = accept(self.context, request, self.now)
        self._ledger.jottings.add(path, jot.identity, record.id, "copy" if in_copy else "present")
        self._taken.append(record)
        if replaced:
            supersede(self._ledger, replaced, record, self.now)
        self._take_over_recordings(record)

    def _take_over_recordings(self, record: Record) -> None:
        """A recording that synced ahead of the note that embeds it was taken for a request."""
        for path in embedded_files(self.context, record.text):
            for dropped in self._ledger.jottings.present(path):
                self._ledger.jottings.move(dropped, "copy")
                if dropped.request:
                    old = self._ledger.requests.get(dropped.request)
                    supersede(self._ledger, old, record, self.now)


def _refuse_deluge(note: str, count: int) -> None:
    if count > _MOST_HELD:
        raise AssistantError(
            f"{note} has {count:,} new lines. The limit is {MAX_AT_ONCE} at once, and more than"
            f" {_MOST_HELD:,} cannot be held for approval.",
            fix="None was taken. Move them to another note.",
        )


def _match(jots: list[Jot], present: list[Jotting]) -> tuple[list[Jotting | None], list[Jotting]]:
    """The known jotting for each jot, if there is one, and the jottings that are left over."""
    waiting: dict[str, deque[Jotting]] = defaultdict(deque)
    for jotting in present:
        waiting[jotting.text].append(jotting)
    known = [queue.popleft() if (queue := waiting.get(jot.identity)) else None for jot in jots]
    return known, sorted((j for queue in waiting.values() for j in queue), key=lambda j: j.seq)


def _with_continued(
    jots: list[Jot], known: list[Jotting | None], vanished: list[Jotting]
) -> list[Jotting | None]:
    """The newest line keeps its place among the others while the owner types on in it."""
    for position in reversed(range(len(jots) if vanished else 0)):
        if not known[position] and revision(vanished[-1].text, jots[position].identity):
            return [*known[:position], vanished[-1], *known[position + 1 :]]
    return known


def _has_neighbour(jotting: Jotting, numbers: set[int]) -> bool:
    near = range(jotting.seq - _NEIGHBOURS, jotting.seq + _NEIGHBOURS + 1)
    return len(numbers.intersection(near)) > 1


def _is_in_old_place(jotting: Jotting, below: list[Jotting | None]) -> bool:
    """A swept line that is back above one that was written after it was not typed there again."""
    return jotting.place == "swept" and any(line and line.seq > jotting.seq for line in below)


def _revised(jot: Jot, candidates: list[Jotting]) -> tuple[Jotting | None, Revision | None]:
    """Takes the line that this one revises out of the candidates. The longest is the likeliest."""
    for old in sorted(candidates, key=lambda old: -len(old.text)):
        # The names of two recordings differ by no more than a typo does.
        if (how := revision(old.text, jot.identity)) and _keeps_recordings(old.text, jot.identity):
            candidates.remove(old)
            return old, how
    return None, None


def _keeps_recordings(old: str, new: str) -> bool:
    return set(embedded_recordings(old)) <= set(embedded_recordings(new))
