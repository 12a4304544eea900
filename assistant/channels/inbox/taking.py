"""Comparing what a note holds with what it held, and turning the difference into requests."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from assistant.channels.inbox.reading import Jot
from assistant.channels.inbox.revisions import Revision, revision
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.context import Context
from assistant.domain.request import Request, State
from assistant.ledger.jottings import Jotting
from assistant.ledger.requests import Record

# Beyond this many pairs the note was rewritten rather than corrected.
_MOST_COMPARISONS = 20_000
_UNNAMED = re.compile(r"(?:untitled|unbenannt|ohne titel|note|notiz)?[\W\d]*", re.IGNORECASE)


@dataclass
class Taking:
    """One reading of the settled notes. Use it inside a transaction, and call `finish`."""

    context: Context
    now: datetime

    def __post_init__(self) -> None:
        self._ledger = self.context.ledger
        self._taken: list[Record] = []

    def inbox(self, path: str, jots: list[Jot], written: datetime, *, cut_off: bool) -> None:
        """`cut_off`: the note does not end in a line break, as one in mid-download would not."""
        known, vanished = _match(jots, self._ledger.jottings.present(path))
        if cut_off and jots and not known[-1] and _is_half_written(jots[-1], vanished):
            return
        returned = self._returned(path, jots, known)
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
        present = self._ledger.jottings.present(path)
        unseen = [jot for jot in jots if not self._ledger.jottings.latest_with(jot.identity)]
        if len(unseen) * len(present) > _MOST_COMPARISONS:
            present = []
        for jot in unseen:
            if not any(revision(jot.identity, line.text) == "extended" for line in present):
                self._take(path, jot, written, present, in_copy=True)

    def dropped_note(self, path: str, jot: Jot, written: datetime) -> None:
        jottings = self._ledger.jottings
        earlier = jottings.present(path)
        if any(old.text.startswith(jot.identity) for old in earlier):
            return  # unchanged, or cut short: deleting words cancels nothing
        twin = jottings.latest_with(jot.identity)
        if twin and twin.path != path and not self.context.vault.signature(twin.path):
            jottings.move(twin, "present", path)  # renamed
            return
        for old in earlier:
            jottings.move(old, "gone")
        self._take(path, jot, written, earlier)

    def finish(self) -> None:
        if len(self._taken) > MAX_AT_ONCE:
            hold_flood(self._ledger, self._taken, self.now)

    def _returned(
        self, path: str, jots: list[Jot], known: list[Jotting | None]
    ) -> dict[int, Jotting]:
        """Old lines that sync brought back, by position. One line typed again is not among them."""
        old = {}
        for position, jot in enumerate(jots):
            jotting = None if known[position] else self._ledger.jottings.latest_with(jot.identity)
            if jotting and jotting.path == path and jotting.place != "present":
                old[position] = jotting
        if len(old) != 1:
            return old
        ((position, jotting),) = old.items()
        # A line that is back above one that was written after it was not typed there again.
        in_old_place = any(later and later.seq > jotting.seq for later in known[position + 1 :])
        return old if jotting.place == "copy" or (jotting.place == "swept" and in_old_place) else {}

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
        if how == "corrected":
            if not replaced:  # tidying a line from before `init` does not ask for it
                self._ledger.jottings.add(path, jot.identity, None)
                return
            written = replaced.written
        request = Request(
            channel="inbox",
            key=uuid4().hex,
            text=jot.words,
            subject="" if _UNNAMED.fullmatch(jot.title) or not jot.words else jot.title,
            written=written,
            matter=jot.matter,
        )
        record = accept(self._ledger, request, self.now)
        self._ledger.jottings.add(path, jot.identity, record.id, "copy" if in_copy else "present")
        self._taken.append(record)
        if replaced and replaced.state != State.SUPERSEDED:
            self._ledger.withdraw(
                replaced.id, State.SUPERSEDED, f"Replaced by {record.id}.", self.now
            )


def _match(jots: list[Jot], present: list[Jotting]) -> tuple[list[Jotting | None], list[Jotting]]:
    """The known jotting for each jot, if there is one, and the jottings that are left over."""
    waiting: dict[str, deque[Jotting]] = defaultdict(deque)
    for jotting in present:
        waiting[jotting.text].append(jotting)
    known = [queue.popleft() if (queue := waiting.get(jot.identity)) else None for jot in jots]
    return known, sorted((j for queue in waiting.values() for j in queue), key=lambda j: j.seq)


def _is_half_written(last: Jot, vanished: list[Jotting]) -> bool:
    """The note stops in the middle of a line that we know, and that was no act of the owner's."""
    cut = len(last.identity)
    whole = next((old.text for old in vanished if old.text.startswith(last.identity)), None)
    if whole is None or revision(whole, last.identity):
        return False
    return len(vanished) > 1 or whole[cut - 1 : cut + 1].isalnum()


def _revised(jot: Jot, candidates: list[Jotting]) -> tuple[Jotting | None, Revision | None]:
    """Takes the line that this one revises out of the candidates. The longest is the likeliest."""
    for old in sorted(candidates, key=lambda old: -len(old.text)):
        if how := revision(old.text, jot.identity):
            candidates.remove(old)
            return old, how
    return None, None
