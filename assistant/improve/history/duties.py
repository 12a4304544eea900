"""What the daemon runs of this package. While nothing changes, none of it starts a process."""

import time
from collections.abc import Iterator
from datetime import datetime

from assistant.context import Context
from assistant.domain.request import State
from assistant.duty import Duty
from assistant.improve.history.git import is_installed
from assistant.improve.history.notes import places
from assistant.improve.history.recording import NO_GIT, record, unrecorded_writes
from assistant.vault.changes import is_under


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    settings, faults, now = context.settings, context.ledger.faults, context.clock.now()
    is_on = settings.history.enabled and is_installed()
    has_remote = settings.history.enabled and settings.history.remote
    if not (is_on and has_remote):  # then no duty would clear these
        faults.replace("history-remote", {"git": NO_GIT} if has_remote else {}, now)
        for waiting in context.ledger.requests.queued("pull"):
            context.ledger.requests.move(waiting.id, State.QUEUED, now)
    if not is_on:
        faults.replace("history-secret", {}, now)
        return
    yield Recorder(context, 0 if once else settings.inbox.settle_seconds)
    if has_remote:
        from assistant.improve.history.exchanging import Exchange, PullFirst

        yield (exchange := Exchange(context))
        yield PullFirst(context, exchange)


class Recorder(Duty):
    """Commits a request's writes at once, and the owner's edits when the typing has stopped."""

    name = "History"
    longest_pause = 600.0

    def __init__(self, context: Context, settle_seconds: float) -> None:
        super().__init__(context)
        ours = places(self.settings.paths)
        self._notes = context.changes.follow(
            lambda rel: any(is_under(rel, place) or is_under(place, rel) for place in ours)
        )
        self._settle_seconds = settle_seconds
        self._due: float | None = None

    def tend(self, now: datetime) -> float | None:
        if self._notes.is_stale:
            with self._notes.looking():
                pause = 0 if unrecorded_writes(self.context) else self._settle_seconds
                self._due = time.monotonic() + pause
        if self._due is None:
            return None
        if (remaining := self._due - time.monotonic()) > 0:
            return remaining
        with self.context.home.lock("delivery", wait=True):
            if record(self.context, now):
                self._due = None
        return None
