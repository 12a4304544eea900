"""Keeping the sync client running, and saying so when it cannot sync."""

import logging
import time
from datetime import datetime

from assistant.context import Context
from assistant.domain.errors import Unavailable
from assistant.duty import Backoff, Duty
from assistant.sync.process import ClientProcess
from assistant.sync.troubles import NEEDS_THE_OWNER, explain_end, explain_no_start

ONCE_PATIENCE_SECONDS = 60.0
_STEADY_SECONDS = 60.0

log = logging.getLogger(__name__)


class SyncClient(Duty):
    """The client is started only in `tend`, and so never in a vault that is missing or empty: it
    would delete every note on the other devices.

    With `once` it is not restarted. One sync is awaited before the work, and one after it.
    """

    name = "Sync"
    longest_pause = 10.0

    def __init__(self, context: Context, *, once: bool) -> None:
        super().__init__(context)
        assert self.settings.sync
        self._sync, self._once = self.settings.sync, once
        self._process: ClientProcess | None = None
        self._may_start = True
        self._restart = Backoff(1, 300)
        # Only a full sync ends a fault. No restart does, not even ours, so it is pinged once.
        faults = {fault.key: fault.text for fault in self.ledger.faults.all()}
        self._trouble = faults.get(self.name, "").removeprefix(f"{self.name}: ")

    def tend(self, now: datetime) -> float | None:
        if not self._process and self._may_start and not self._restart.remaining:
            self._start()
        if process := self._process:
            if process.progress.has_synced:
                self._trouble = ""
            if process.ended:
                self._note_end(process)
        if self._trouble:
            raise Unavailable(self._trouble)
        return self._restart.remaining if self._may_start and not self._process else None

    def is_fresh(self) -> bool:
        """Whether the client has just said that it is fully synced, and nothing since."""
        return self._process is not None and self._process.is_fresh()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()
        if process and self._once and process.progress.has_synced:
            self._upload()

    def _start(self) -> None:
        self._may_start = not self._once
        try:
            self._process = self._launch()
        except OSError as error:
            self._trouble = explain_no_start(self._sync.command[0], error)
            self._restart.fail()
            return
        if self._once and not self._await_sync(self._process):
            self._trouble = "The client did not finish a sync in time. Check the network."

    def _launch(self) -> ClientProcess:
        if self._once:
            self.context.bell.wait(0)  # so that the next ring is news
        return ClientProcess(self._sync, self.vault.root, self.context.bell.ring)

    def _await_sync(self, process: ClientProcess) -> bool:
        """On the bell, which a stop signal rings too."""
        self.context.bell.wait(ONCE_PATIENCE_SECONDS)
        return process.progress.has_synced

    def _note_end(self, process: ClientProcess) -> None:
        self._process = None
        why = explain_end(process.status, process.progress.last_words)
        has_synced = process.progress.has_synced
        if has_synced and process.status not in NEEDS_THE_OWNER:
            log.info("%s: %s", self.name, why)  # a fault only if the restart does not help
        else:
            self._trouble = why
        if has_synced and time.monotonic() - process.started > _STEADY_SECONDS:
            self._restart.reset()
        self._restart.fail()

    def _upload(self) -> None:
        """By a new client, which looks at every file before it first says "Fully synced"."""
        try:
            self.vault.require_content()
            process = self._launch()
        except (OSError, Unavailable) as error:
            log.warning("%s: the changes were not uploaded. %s", self.name, error)
            return
        if not self._await_sync(process):
            log.warning("%s: the changes will be uploaded by the next run.", self.name)
        process.stop()
