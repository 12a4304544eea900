"""Making the requests of one saved note, each in place of an earlier wording or beside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from assistant.applying.superseding import supersede
from assistant.channels.inbox.pastes import Paste
from assistant.channels.inbox.reading import Jot
from assistant.channels.inbox.recordings import embedded_files
from assistant.channels.intake import accept
from assistant.clock import Written
from assistant.context import Context
from assistant.domain.request import PASTED_MAIL, Matter, Request
from assistant.effects.todos import AddTodo
from assistant.ledger import Ledger
from assistant.ledger.jottings import Jotting
from assistant.ledger.requests import Record
from assistant.schedule.effects.adding import AddEvent
from assistant.vault.links import embedded_recordings
from assistant.vault.revisions import Revision, revision

_WINDOW = timedelta(minutes=15)
_NUMBER = re.compile(r"\d+")


@dataclass(frozen=True)
class Edit:
    """What a jot is to the lines that went when it came."""

    old: Jotting | None = None
    how: Revision | None = None

    @classmethod
    def among(cls, candidates: list[Jotting], words: str) -> "Edit":
        """Takes the line that the words revise out of the list. The longest is the likeliest."""
        for old in sorted(candidates, key=lambda old: -len(old.text)):
            # The names of two recordings differ by no more than a typo does.
            if (how := revision(old.text, words)) and _keeps_recordings(old.text, words):
                candidates.remove(old)
                return cls(old, how)
        return cls()

    @property
    def request(self) -> str | None:
        return self.old.request if self.old else None

    def only_tidies(self, words: str) -> bool:
        """Mending a typo in a line from before `init` asks nothing, but another number does."""
        if not self.old or self.old.request or self.how != "corrected":
            return False
        return _NUMBER.findall(self.old.text) == _NUMBER.findall(words)


@dataclass(frozen=True)
class Asking:
    context: Context
    now: datetime
    saved: datetime
    """The note's own stamp."""
    taken: list[Record]

    def replaceable(self, request: str | None) -> Record | None:
        """The request, if it was taken so lately that an edit replaces it. In doubt both stay."""
        if not request:
            return None
        old = self.context.ledger.requests.get(request)
        written = self.context.clock.written_in_note(self.saved)
        # A Pi has no battery clock, and after a night without power it goes on from last evening.
        is_behind = self.saved - max(self.now, datetime.now(UTC)) > _WINDOW
        # After downtime, sync can deliver two versions at once that were written days apart.
        came_late = old.written + _WINDOW < written.at < old.received - _WINDOW
        in_doubt = written.or_at or is_behind or came_late
        return old if abs(self.now - old.received) <= _WINDOW and not in_doubt else None

    def ask(
        self,
        jot: Jot,
        pastes: Sequence[Paste] = (),
        replaced: Record | None = None,
        how: Revision | None = None,
        *,
        is_last: bool = True,
    ) -> Record:
        ledger = self.context.ledger
        written = self.context.clock.written_in_note(self.saved, is_last=is_last)
        if replaced and (how == "corrected" or _has_dates(ledger, replaced.id)):
            written = Written(replaced.written, replaced.or_written)  # the same "tomorrow"
        request = Request(
            channel="inbox",
            key=uuid4().hex,
            text=jot.words,
            subject=jot.subject,
            written=written.at,
            or_written=written.or_at,
            matter=(*jot.matter, *(Matter(name=PASTED_MAIL, text=each.text) for each in pastes)),
        )
        self.taken.append(record := accept(self.context, request, self.now))
        if replaced:
            supersede(ledger, replaced, record, self.now)
        self._take_over_recordings(record)
        return record

    def _take_over_recordings(self, record: Record) -> None:
        """A recording that synced ahead of the note that embeds it was taken for a request."""
        ledger = self.context.ledger
        for path in embedded_files(self.context, record.text):
            for dropped in ledger.jottings.present(path):
                ledger.jottings.move(dropped, "copy")
                if dropped.request:
                    supersede(ledger, ledger.requests.get(dropped.request), record, self.now)


def _keeps_recordings(old: str, new: str) -> bool:
    return set(embedded_recordings(old)) <= set(embedded_recordings(new))


def _has_dates(ledger: Ledger, request: str) -> bool:
    effects = (row.effect for row in ledger.effects.of(request))
    return any(isinstance(e, AddEvent) or (isinstance(e, AddTodo) and e.due) for e in effects)
