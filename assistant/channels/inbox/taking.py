"""Comparing what a note holds with what it held, and turning the difference into requests."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath
from uuid import uuid4

from assistant.applying.superseding import supersede
from assistant.channels.inbox.dropped import is_known, is_known_recording
from assistant.channels.inbox.reading import Jot
from assistant.channels.inbox.recordings import as_matter, embedded_files, identity_of, is_embedded
from assistant.channels.inbox.returning import returned_lines
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.request import Request
from assistant.effects.todos import AddTodo
from assistant.ledger import Ledger
from assistant.ledger.jottings import Jotting
from assistant.ledger.requests import Record
from assistant.schedule.effects.adding import AddEvent
from assistant.vault.links import embedded_recordings
from assistant.vault.revisions import Revision, revision

# A request takes several writes. Further lines are only noted, and taken once they are approved.
_MOST_TAKEN = 10_000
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
        self._taken: list[Record | None] = []

    def inbox(self, path: str, jots: list[Jot], written: datetime) -> None:
        known, vanished = _match(jots, self._ledger.jottings.present(path))
        returned = returned_lines(self._ledger, path, jots, known, vanished, self.now)
        for jotting in returned.values():
            self._ledger.jottings.move(jotting, "present")
        new = [jot for n, jot in enumerate(jots) if not known[n] and n not in returned]
        revisable = list(vanished) if len(new) * len(vanished) <= _MOST_COMPARISONS else []
        for jotting in vanished:
            self._ledger.jottings.move(jotting, "gone")
        for jot in new[:_MOST_TAKEN]:
            self._taken.append(self._take(path, jot, written, revisable))
        for jot in new[_MOST_TAKEN:]:
            self._ledger.jottings.add(path, jot.identity, None, "held")
        pairs = zip(jots, known, strict=True)
        approved = ((jot, line) for jot, line in pairs if line and line.place == "approved")
        for jot, line in islice(approved, _MOST_TAKEN):
            self._ledger.jottings.move(line, "gone")
            self._take(path, jot, written, [])

    def conflict_copy(self, path: str, jots: list[Jot], written: datetime) -> None:
        """Only lines that we never saw are news. They are filed under the inbox at `path`."""
        # A new line in the copy can only be a revision of a line that the copy lacks.
        lacking = _match(jots, self._ledger.jottings.present(path))[1]
        unseen = [jot for jot in jots if not self._ledger.jottings.latest_with(jot.identity)]
        _refuse_deluge(f"A conflict copy of {path}", len(unseen))
        if len(unseen) * len(lacking) > _MOST_COMPARISONS:
            lacking = []
        for jot in unseen:
            if not any(revision(jot.identity, line.text) == "extended" for line in lacking):
                self._taken.append(self._take(path, jot, written, lacking, in_copy=True))

    def dropped_note(self, path: str, jot: Jot, written: datetime) -> None:
        if is_known(self.context, path, jot):
            return
        earlier = self._ledger.jottings.present(path)
        self._ledger.jottings.forget_note(path)
        self._taken.append(self._take(path, jot, written, earlier))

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
        self._taken.append(record := accept(self.context, request, self.now))
        jottings.add(path, identity, record.id)

    def finish(self) -> None:
        taken = [record for record in self._taken if record]
        if len(taken) > MAX_AT_ONCE:
            hold_flood(self._ledger, taken, self.now)

    def _take(
        self,
        path: str,
        jot: Jot,
        written: datetime,
        candidates: list[Jotting],
        in_copy: bool = False,
    ) -> Record | None:
        old, how = _revised(jot, candidates)
        replaced = self._ledger.requests.get(old.request) if old and old.request else None
        if old and old.place in ("held", "approved"):  # it stays part of its flood
            self._ledger.jottings.add(path, jot.identity, None, old.place)
            return None
        if how == "corrected" and not replaced:  # tidying a line from before `init` asks nothing
            self._ledger.jottings.add(path, jot.identity, None, "copy" if in_copy else "present")
            return None
        if replaced and (how == "corrected" or _has_dates(self._ledger, replaced.id)):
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
        if replaced:
            supersede(self._ledger, replaced, record, self.now)
        self._take_over_recordings(record)
        return record

    def _take_over_recordings(self, record: Record) -> None:
        """A recording that synced ahead of the note that embeds it was taken for a request."""
        for path in embedded_files(self.context, record.text):
            for dropped in self._ledger.jottings.present(path):
                self._ledger.jottings.move(dropped, "copy")
                if dropped.request:
                    old = self._ledger.requests.get(dropped.request)
                    supersede(self._ledger, old, record, self.now)


def _refuse_deluge(note: str, count: int) -> None:
    if count > _MOST_TAKEN:
        raise AssistantError(
            f"{note} has {count:,} new lines. The limit is {MAX_AT_ONCE} at once, and more than"
            f" {_MOST_TAKEN:,} cannot be held for approval.",
            fix="None was taken. Move them to another note.",
        )


def _match(jots: list[Jot], present: list[Jotting]) -> tuple[list[Jotting | None], list[Jotting]]:
    """The known jotting for each jot, if there is one, and the jottings that are left over."""
    waiting: dict[str, list[Jotting]] = defaultdict(list)
    for jotting in reversed(present):
        waiting[jotting.text].append(jotting)
    known = [queue.pop() if (queue := waiting.get(jot.identity)) else None for jot in jots]
    return known, sorted((j for queue in waiting.values() for j in queue), key=lambda j: j.seq)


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


def _has_dates(ledger: Ledger, request: str) -> bool:
    effects = (row.effect for row in ledger.effects.of(request))
    return any(isinstance(e, AddEvent) or (isinstance(e, AddTodo) and e.due) for e in effects)
