"""Reading the inbox notes once they have been quiet for the settle time."""

from datetime import datetime

from assistant.applying.copies import may_be_copy
from assistant.channels.inbox.baseline import catch_up
from assistant.channels.inbox.dropped import forget_deleted
from assistant.channels.inbox.reading import (
    dropped_note,
    inbox_notes,
    is_cut_off,
    lines_of,
    read_note,
)
from assistant.channels.inbox.recordings import dropped_recordings
from assistant.channels.inbox.sweeping import finish_sweep
from assistant.channels.inbox.taking import Taking
from assistant.context import Context
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.recordings import names_recording
from assistant.duty import Duty
from assistant.vault.changes import is_under
from assistant.vault.settling import Settling
from assistant.vault.store import check_properties

_LONGEST_DOWNLOAD_SECONDS = 600


class Inbox(Duty):
    name = "Inbox"

    def __init__(self, context: Context, settle_seconds: float) -> None:
        super().__init__(context)
        self._note, self._folder = self.settings.paths.inbox, self.settings.paths.inbox_folder
        self._changes = context.changes.follow(
            lambda rel: (
                rel == self._note or may_be_copy(rel, self._note) or is_under(rel, self._folder)
            )
        )
        self._settling = Settling(settle_seconds)
        self._untaken = 0
        self._approved: int | None = None

    def tend(self, now: datetime) -> float | None:
        if self._untaken > (untaken := self.ledger.jottings.count_untaken()):
            self._settling.reopen()  # "import inbox"
        self._untaken = untaken
        approved = self.ledger.jottings.next_approved(self._note)
        if approved and approved != self._approved:
            self._settling.reopen()  # the next part of a flood
        self._approved = approved
        if self._changes.is_stale or self._settling.has_missed(self._note, self.vault):
            with self._changes.looking():
                self._notice_changes(now)
        if settled := self._settling.settled():
            self._read(settled, now)
        return min(self._settling.waits().values(), default=None)

    def _notice_changes(self, now: datetime) -> None:
        notes = [*inbox_notes(self.context), *dropped_recordings(self.context)]
        self._settling.notice(notes, self.vault)
        forget_deleted(self.context, set(notes), now)
        for path in self.ledger.faults.names_in("inbox"):
            if not self.vault.signature(path):
                self.ledger.faults.clear(f"inbox:{path}")

    def _read(self, paths: list[str], now: datetime) -> None:
        taking = Taking(self.context, now)
        with self.ledger.transaction():
            # The inbox before its conflict copies, so that a line in both is taken from it.
            for path in sorted(paths, key=lambda path: (path != self._note, path)):
                try:
                    self._take(path, taking)
                    self.ledger.faults.clear(f"inbox:{path}")
                except Unavailable as error:
                    self.vault.require()
                    self.ledger.faults.report(f"inbox:{path}", str(error), now)
                    self._settling.forget(path)  # so that the next look tries it again
                except AssistantError as error:
                    self.ledger.faults.report(f"inbox:{path}", str(error), now)
            taking.finish()
        self._settling.done(paths)

    def _take(self, path: str, taking: Taking) -> None:
        if names_recording(path):
            if not self._settling.has_missed(path, self.vault):
                taking.dropped_recording(path, self._written(path))
            return
        text = read_note(self.vault, path)
        if path == self._note:
            self._notice_emptying(text, taking)
        # An empty note is a download that has only begun, and a changed one will be read again.
        if not text or self._settling.has_missed(path, self.vault):
            return
        written = self._written(path)
        catch_up(self.context, path, text)
        if path == self._note:
            finish_sweep(self.context)
            if not is_cut_off(text, self.ledger.marks.get("inbox:text") or ""):
                taking.inbox(path, [jot for _, jot in lines_of(text)], written)
                self.ledger.marks.set("inbox:text", text)
            check_properties(path, text)  # only now: the lines below them can still be read
        elif may_be_copy(path, self._note):
            taking.conflict_copy(self._note, [jot for _, jot in lines_of(text)], written)
        elif jot := dropped_note(path, text):
            taking.dropped_note(path, jot, written)

    def _written(self, path: str) -> datetime:
        return self.context.clock.written_at(self.vault.saved_at(path))

    def _notice_emptying(self, text: str, taking: Taking) -> None:
        """An inbox that stayed empty, and then begins otherwise, was cleared by the owner."""
        marks, now = self.ledger.marks, taking.now.timestamp()
        since = marks.get("inbox:empty") or now
        marks.set("inbox:empty", None if text else since)
        opening = (marks.get("inbox:text") or "").strip().partition("\n")[0]
        if text and now - since > _LONGEST_DOWNLOAD_SECONDS and opening not in text:
            taking.inbox(self._note, [], taking.now)
