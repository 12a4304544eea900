"""The parts of the daemon are duties. This is how one is run, whatever goes wrong in it."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from datetime import datetime, timedelta

from assistant.context import Context
from assistant.domain.disk import DiskFull, is_disk_full
from assistant.domain.errors import AssistantError

# No sleep is longer, so that a jump of the wall clock is noticed within a minute.
LONGEST_SLEEP = 60.0
FAULT_PATIENCE = timedelta(hours=1)

log = logging.getLogger(__name__)


class Duty(ABC):
    name: str
    """What the owner reads in front of its faults."""
    needs_vault = True
    """It rests while the vault is missing."""
    needs_owner = False
    """When it fails, only the owner can help."""
    is_slow = False
    """It waits on servers or children, and so gets a thread of its own."""
    grace_seconds = 0.0
    """How long a stopping daemon waits for its thread to end the turn."""
    longest_pause = 60.0
    """Between tries while it fails."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings = context.settings
        self.ledger = context.ledger
        self.vault = context.vault

    @abstractmethod
    def tend(self, now: datetime) -> float | None:
        """Does what is due, and returns the seconds until more is, if it knows.

        It is called on every turn of the loop. With nothing to do it must be cheap and leave the
        ledger unchanged, because a change starts another turn.
        """

    @property
    def is_busy(self) -> bool:
        """Whether `run --once` should wait for it. It must ring the bell when that ends."""
        return False

    def close(self) -> None:  # noqa: B027 - most duties hold nothing
        """Lets go of processes and connections."""


class Backoff:
    def __init__(self, first: float, longest: float) -> None:
        self._first, self._longest = first, longest
        self.reset()

    def reset(self) -> None:
        self._pause = self._until = 0.0

    def fail(self, at_least: float = 0) -> None:
        self._pause = min(self._pause * 2 or self._first, self._longest)
        self._until = time.monotonic() + max(self._pause, at_least)

    @property
    def remaining(self) -> float:
        return max(self._until - time.monotonic(), 0)


class Guarded:
    """Turns a duty's failure into a fault on Status.md and another try later."""

    def __init__(self, duty: Duty, needs: "Guarded | None" = None) -> None:
        self.duty = duty
        self._fault = ""
        self._needs = needs
        self._backoff = Backoff(1, duty.longest_pause)

    @property
    def failing(self) -> bool:
        return bool(self._fault)

    def turn(self) -> float:
        """Returns the seconds until it wants the next."""
        if self._needs and self._needs.failing:
            return LONGEST_SLEEP
        if remaining := self._backoff.remaining:
            return min(remaining, LONGEST_SLEEP)
        try:
            seconds = self.duty.tend(self.duty.context.clock.now())
            self.duty.ledger.faults.clear(self.duty.name)
        except Exception as error:
            self._report(error)
            self._backoff.fail(getattr(error, "retry_after", 0))
            return min(self._backoff.remaining, LONGEST_SLEEP)
        self._fault = ""
        self._backoff.reset()
        return LONGEST_SLEEP if seconds is None else min(seconds, LONGEST_SLEEP)

    def stop(self) -> None:
        self.duty.close()

    def _report(self, error: Exception) -> None:
        context = self.duty.context
        error = DiskFull(context.home.root) if is_disk_full(error) else error
        expected = isinstance(error, AssistantError)
        cause = str(error) if expected else f"{error!r}. The details are in assistant.log."
        text = context.secrets.redact(f"{self.duty.name}: {cause}")
        if text != self._fault:
            log.warning("%s", text)
            if not expected:
                log.exception("%s failed", self.duty.name)
        self._fault = text
        with suppress(Exception):  # the failure may be the ledger's own disk
            context.ledger.faults.report(
                self.duty.name,
                text,
                context.clock.now(),
                FAULT_PATIENCE,
                needs_owner=self.duty.needs_owner,
            )


class Threaded:
    """Runs a duty that waits on servers or children, so that it never blocks the loop."""

    def __init__(self, guarded: Guarded) -> None:
        self._guarded = guarded
        self._wanted = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._serve, name=guarded.duty.name, daemon=True)
        self._thread.start()

    def turn(self) -> float:
        self._wanted.set()
        return LONGEST_SLEEP

    def stop(self) -> None:
        """The duty's connections belong to its thread, and end with the process."""
        self._stopping = True
        self._wanted.set()
        self._thread.join(self._guarded.duty.grace_seconds)

    def _serve(self) -> None:
        context = self._guarded.duty.context
        self._wanted.wait()
        while not self._stopping:
            self._wanted.clear()
            before = context.ledger.revision()
            seconds = self._guarded.turn()
            if context.ledger.revision() != before:
                context.bell.ring()
            self._wanted.wait(0 if self._stopping else seconds)
