"""Applying the outbox's effects and closing their requests, in the order in which they came."""

import logging
import time
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import takewhile

from assistant.base.errors import AssistantError, Deferred, Unavailable, Unfinished
from assistant.base.subprocesses import ChildFailed
from assistant.base.text import show_count
from assistant.core.answer import close, hand_over, tell_of_waits
from assistant.core.context import Context
from assistant.core.handler import Writer, handler_for
from assistant.core.service import Backoff, Service, Stage
from assistant.core.undo import take_back
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.ledger.outbox import EffectRow, EffectState
from assistant.ledger.requests import Record
from assistant.vault.store import UnreadableNote, VaultBatch

log = logging.getLogger(__name__)

_OUT_OF_REACH = (Unavailable, UnreadableNote)
_BATCH = 500
# After this long the other services get their turn, so that a flood holds up no reminder.
_SLICE_SECONDS = 2.0


class Deliverer(Service):
    """A request whose note is out of reach waits and says so. The others go on."""

    name = "Delivery"
    stage = Stage.DELIVER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._backoff = Backoff(0.5, 30)
        self._tried: object = None
        self._is_midway = False

    @property
    def is_busy(self) -> bool:
        return self._is_midway

    def tick(self, now: datetime) -> float | None:
        """Returns 0 while more is due. Later requests wait for an unfinished effect."""
        self._is_midway = False
        try:
            pause = self._deliver_some(now)
        except Unfinished:
            self._is_midway, self._tried = True, None
            return 0
        tell_of_waits(self.context, now)
        return pause

    def finish(self, now: datetime) -> None:
        """For a command, which has no loop."""
        while self.tick(now) == 0:
            pass

    def _deliver_some(self, now: datetime) -> float | None:
        until = time.monotonic() + _SLICE_SECONDS
        listed = self.ledger.requests.in_delivery()
        # A try that fails may still change the ledger, which would start the next at once.
        resting = self._backoff.remaining and self._tried == self.ledger.revision()
        ids = [record.id for record in listed if not (record.obstacle and resting)]
        blocked, has_ended_one = len(ids) < len(listed), False
        while ids:
            if has_ended_one and time.monotonic() > until:
                return 0
            # Commands such as `assistant undo` write too, from a process of their own.
            with self.context.home.lock("delivery", wait=True):
                batch = list(
                    takewhile(self._only_adds, map(self.ledger.requests.get, ids[:_BATCH]))
                )
                with suppress(*_OUT_OF_REACH):  # then one by one, to learn which has to wait
                    self._deliver_together(batch, now)
                count = max(len(batch), 1)
                records = map(self.ledger.requests.get, ids[:count])
                outcomes = [self._deliver(record, now, until) for record in records]
            ids = ids[count:]
            blocked |= not all(outcomes)
            has_ended_one |= any(outcomes)
        self._tried = self.ledger.revision()
        if not blocked:
            self._backoff.reset()
            return None
        if not self._backoff.remaining:
            self._backoff.fail()
        return self._backoff.remaining

    def _deliver(self, record: Record, now: datetime, until: float) -> bool:
        """Applies its pending effects, and then closes it. False if a note is out of reach."""
        if not record.ending:
            return True
        try:
            if record.ending == State.SUPERSEDED:
                take_back(self.context, record.id)
            rows = [row for row in self._pending(record) if not row.is_job]
            for done, row in enumerate(rows):
                if done and row.effect.in_bulk and time.monotonic() > until:
                    raise Unfinished(f"{show_count(len(rows) - done, 'change')} to go.")
                self.ledger.effects.settle(row, *_apply(self.context, record, row, now))
            if hand_over(self.context, record, now):
                return True
            if not close(self.context, record, now):
                return self._deliver(self.ledger.requests.get(record.id), now, until)
        except _OUT_OF_REACH as error:
            self.ledger.requests.block(record.id, str(error))
            if isinstance(error, Unfinished):
                raise
            return False
        return True

    def _deliver_together(self, records: list[Record], now: datetime) -> None:
        """The same steps, but each note is written once for all of them.

        As for one request, the journal is committed before the notes are written, and nothing
        counts as applied or ended before its note or its log entry is on the disk.
        """
        rows = [(record, row) for record in records for row in self._pending(record)]
        if max(len(records), len(rows)) < 2:
            return
        vault = VaultBatch(self.vault.root)
        context = replace(self.context, vault=vault)
        with self.ledger.transaction():
            results = [(row, *_apply(context, record, row, now)) for record, row in rows]
        waiting = vault.flush()
        with self.ledger.transaction():
            for settle_write in waiting:
                settle_write()
            for result in results:
                self.ledger.effects.settle(*result)
            for record in records:
                close(context, record, now)  # A last effect is left to `_deliver`.
            vault.flush()

    def _only_adds(self, record: Record) -> bool:
        has_outcome = record.ending in (State.DONE, State.FAILED)
        return has_outcome and all(row.effect.only_adds for row in self._pending(record))

    def _pending(self, record: Record) -> list[EffectRow]:
        return [row for row in self.ledger.effects.of(record.id) if row.state == "pending"]


def resume(context: Context, record: Record, rows: list[EffectRow], now: datetime) -> bool:
    """Tries those of these effects again that were deferred. True once the request has none left.

    It may meanwhile await an approval or a job, which holds none up. Call with the delivery lock.
    """
    if record.ending:
        return False
    ledger = context.ledger
    try:
        for row in rows:
            if row.is_deferred:
                ledger.effects.settle(row, *_apply(context, record, row, now))
        is_over = not any(row.is_deferred for row in ledger.effects.of(record.id))
        goes_on = is_over
    except _OUT_OF_REACH:
        is_over, goes_on = False, True  # Delivery says what is in the way, and tries again.
    if goes_on and record.awaits == "note":
        reason = record.reason_so_far
        ledger.requests.move(record.id, State.RUNNING, now, ending=State.DONE, reason=reason)
    return is_over


def _apply(
    context: Context, record: Record, row: EffectRow, now: datetime
) -> tuple[EffectState, Receipt]:
    now = now.astimezone(context.clock.zone)  # An earlier effect may have begun a journey.
    handler = handler_for(context, record, row.effect, now)
    try:
        return "applied", handler.apply(Writer(context, record.id, row.key, now))
    except _OUT_OF_REACH:
        raise
    except Deferred as wait:
        return "pending", Receipt(text=str(wait))
    except AssistantError as error:
        return "failed", Receipt(text=str(error))
    except (ValueError, ArithmeticError, LookupError, ChildFailed) as error:
        # It would fail the same way each time, and hold up every request behind it.
        log.exception("Effect %s failed", row.key)
        return "failed", Receipt(text=f"This could not be done ({error!r}): {handler.describe()}")
