"""Applying the outbox's effects, request by request."""

import logging
from datetime import datetime

from assistant.apart import ChildFailed
from assistant.applying.handler import handler_for
from assistant.applying.undo import take_back
from assistant.applying.writer import Writer
from assistant.context import Context
from assistant.delivery.closing import close
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.duty import Backoff, Duty
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.store import UnreadableNote

log = logging.getLogger(__name__)

_OUT_OF_REACH = (Unavailable, UnreadableNote)


class Deliverer(Duty):
    """A request whose note is out of reach waits and says so. The others go on."""

    name = "Delivery"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._backoff = Backoff(0.5, 30)
        self._tried: object = None

    def tend(self, now: datetime) -> float | None:
        blocked = False
        resting = self._backoff.remaining and self._tried == self.ledger.revision()
        for listed in self.ledger.requests.in_delivery():
            # A try that fails may still change the ledger, which would start the next at once.
            if listed.obstacle and resting:
                blocked = True
                continue
            # Commands such as `assistant undo` write too, from a process of their own.
            with self.context.home.lock("delivery", wait=True):
                blocked |= not self._deliver(self.ledger.requests.get(listed.id), now)
        self._tried = self.ledger.revision()
        if not blocked:
            self._backoff.reset()
            return None
        if not self._backoff.remaining:
            self._backoff.fail()
        return self._backoff.remaining

    def _deliver(self, record: Record, now: datetime) -> bool:
        if not record.ending:
            return True
        try:
            if record.ending == State.SUPERSEDED:
                take_back(self.context, record.id)
            for row in self.ledger.effects.of(record.id):
                if row.state == "pending":
                    self._apply(record, row, now)
            close(self.context, record, now)
        except _OUT_OF_REACH as error:
            self.ledger.requests.block(record.id, str(error))
            return False
        return True

    def _apply(self, record: Record, row: EffectRow, now: datetime) -> None:
        handler = handler_for(self.context, record, row.effect, now)
        try:
            receipt = handler.apply(Writer(self.context, record.id, row.key, now))
        except _OUT_OF_REACH:
            raise
        except AssistantError as error:
            self.ledger.effects.settle(row, "failed", Receipt(text=str(error)))
        except (ValueError, ArithmeticError, LookupError, ChildFailed) as error:
            # It would fail the same way each time, and hold up every request behind it.
            log.exception("Effect %s failed", row.key)
            text = f"This could not be done ({error!r}): {handler.describe()}"
            self.ledger.effects.settle(row, "failed", Receipt(text=text))
        else:
            self.ledger.effects.settle(row, "applied", receipt)
