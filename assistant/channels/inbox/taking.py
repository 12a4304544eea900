"""Comparing what a note holds with what it held, and turning the difference into requests."""

from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath
from uuid import uuid4

from assistant.channels.inbox import dropped
from assistant.channels.inbox.asking import Asking, Edit
from assistant.channels.inbox.lines import MOST_TAKEN, NewLines
from assistant.channels.inbox.page import Page
from assistant.channels.inbox.reading import Jot, dropped_note, lines_of
from assistant.channels.inbox.recordings import as_matter, identity_of, is_embedded
from assistant.channels.inbox.returning import news_in_copy, returned_lines
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.request import Request
from assistant.ledger.jottings import Jotting
from assistant.ledger.pastes import INBOX
from assistant.ledger.requests import Record

_IN_CONFLICT = (
    "Git could not merge {}, and has left its markers there. The lines on both sides were taken."
    " Delete the markers, and finish the merge."
)


class Taking:
    """One reading of the settled notes. Use it inside a transaction, and call `finish`."""

    def __init__(self, context: Context, now: datetime) -> None:
        self.context, self.now = context, now
        self._ledger, self._inbox = context.ledger, context.settings.paths.inbox
        self._taken: list[Record] = []

    def inbox(self, text: str) -> None:
        jottings, path = self._ledger.jottings, self._inbox
        present = jottings.present(path)
        page = Page(self.context, INBOX, text, [jotting.digest for jotting in present])
        known, vanished = _match(page.jots, present)
        returned = returned_lines(self.context, path, page, known, vanished, self.now)
        for jotting in returned.values():
            jottings.move(jotting, "present")
        for jotting in vanished:
            jottings.move(jotting, "gone")
        lines = [returned.get(position, line) for position, line in enumerate(known)]
        asking = self._asking(path)
        NewLines(asking, page, lines, vanished, "present").take()
        asking = replace(asking, taken=[])  # What was approved is no flood again.
        pairs = zip(page.jots, known, strict=True)
        approved = ((jot, line) for jot, line in pairs if line and line.place == "approved")
        for jot, line in islice(approved, MOST_TAKEN):
            jottings.move(line, "gone")
            jottings.add(path, jot.identity, asking.ask(jot, is_last=False).id)
        self._remember_pastes(INBOX, page)
        marked = {path: _IN_CONFLICT.format(path)} if page.has_conflict else {}
        self._ledger.faults.replace("merge", marked, self.now, needs_owner=True)

    def conflict_copy(self, path: str, text: str) -> None:
        """Only lines that we never saw are news. They are filed under the inbox."""
        present = self._ledger.jottings.present(self._inbox)
        page = Page(self.context, INBOX, text, [jotting.digest for jotting in present])
        # A new line in the copy can only be a revision of a line that the copy lacks.
        lacking = _match(page.jots, present)[1]
        lines = news_in_copy(self._ledger, page.jots, self.now)
        _refuse_deluge(f"A conflict copy of {self._inbox}", lines.count(None))
        NewLines(self._asking(path), page, lines, lacking, "copy").take()

    def dropped_note(self, path: str, text: str) -> None:
        context, jottings = self.context, self._ledger.jottings
        if not (whole := dropped_note(path, text)) or dropped.is_known(context, path, whole):
            return
        dropped.require_public(context, path, whole)
        asking, earlier = self._asking(path), jottings.present(path)
        taken = dropped.lines_taken(context, earlier)
        page = Page(context, path, text, [line.digest for line in taken])
        jot, pastes = whole, page.pastes
        if pastes:
            own = dropped_note(path, page.without_pastes)
            jot = own if own and not own.is_title else Jot("")
        words = whole.identity
        if earlier and dropped.is_its_title(earlier[0]):  # named first, or empty at first
            edit = Edit(earlier[0], "extended")
        else:
            edit = Edit.among(dropped.retitled(context) if whole.is_title else [*earlier], words)
        jottings.forget_note(path)
        if edit.only_tidies(words):
            jottings.add(path, whole.identity, None)
            return
        replaced = asking.replaceable(edit.request)
        if replaced:
            taken -= {line for _, line in lines_of(replaced.text)}
        if added := dropped.added_lines(context, jot, earlier, taken):
            jot, pastes = added, [paste for paste in pastes if not paste.known]
        jottings.add(path, whole.identity, asking.ask(jot, pastes, replaced, edit.how).id)
        self._remember_pastes(path, page)

    def dropped_recording(self, path: str) -> None:
        jottings = self._ledger.jottings
        identity = identity_of(self.context, path)
        if not identity or dropped.is_known_recording(self.context, path, identity):
            return
        jottings.forget_note(path)
        if is_embedded(self.context, path):
            jottings.add(path, identity, None, "copy")
            return
        written = self.context.clock.written_in_note(self.context.vault.saved_at(path))
        request = Request(
            channel="inbox",
            key=uuid4().hex,
            text="",
            subject=PurePosixPath(path).name,
            written=written.at,
            or_written=written.or_at,
            matter=(as_matter(self.context, path),),
        )
        self._taken.append(record := accept(self.context, request, self.now))
        jottings.add(path, identity, record.id)

    def finish(self) -> None:
        if len(self._taken) > MAX_AT_ONCE:
            hold_flood(self._ledger, self._taken, self.now)

    def _asking(self, path: str) -> Asking:
        return Asking(self.context, self.now, self.context.vault.saved_at(path), self._taken)

    def _remember_pastes(self, note: str, page: Page) -> None:
        for paste in page.pastes:
            self._ledger.pastes.add(note, paste.key, None)
        self._ledger.pastes.note_standing(note, (paste.key for paste in page.pastes))


def _refuse_deluge(note: str, count: int) -> None:
    if count > MOST_TAKEN:
        raise AssistantError(
            f"{note} has {count:,} new lines. The limit is {MAX_AT_ONCE} at once, and more than"
            f" {MOST_TAKEN:,} cannot be held for approval.",
            fix="None was taken. Move them to another note.",
        )


def _match(jots: list[Jot], present: list[Jotting]) -> tuple[list[Jotting | None], list[Jotting]]:
    """The known jotting for each jot, if there is one, and the jottings that are left over."""
    waiting: dict[str, list[Jotting]] = defaultdict(list)
    for jotting in reversed(present):
        waiting[jotting.digest].append(jotting)
    known = [queue.pop() if (queue := waiting.get(jot.digest)) else None for jot in jots]
    return known, sorted((j for queue in waiting.values() for j in queue), key=lambda j: j.seq)
