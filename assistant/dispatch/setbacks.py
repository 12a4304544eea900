"""Requests that wait for a model, a key or money, and when they are tried again."""

from datetime import datetime, timedelta

from assistant.context import Context
from assistant.domain.outcome import Setback
from assistant.domain.request import State
from assistant.duty import FAULT_PATIENCE, Backoff
from assistant.ledger.requests import Awaits, Record

_LONGEST_RETRY_AFTER = 3600


class Setbacks:
    """While the cause lasts, one request at a time tries it. A success sets all of them going."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._ledger = context.ledger
        self._backoffs: dict[Awaits, Backoff] = {
            "model": Backoff(2, 120),
            "key": Backoff(600, 3600),
        }

    def hold(self, record: Record, setback: Setback, now: datetime) -> None:
        reason = self._context.secrets.redact(setback.reason)
        self._ledger.requests.move(
            record.id, State.WAITING, now, awaits=setback.cause, reason=reason
        )
        backoff = self._backoffs.get(setback.cause)
        if backoff and not backoff.remaining:
            backoff.fail(min(setback.retry_after or 0, _LONGEST_RETRY_AFTER))
        if backoff:
            # A refused key does not mend itself, so there is no point in waiting to say so.
            patience = timedelta() if setback.cause == "key" else FAULT_PATIENCE
            self._ledger.faults.report(setback.cause, reason, now, patience)

    def clear(self, now: datetime) -> None:
        """A model has answered."""
        for cause, backoff in self._backoffs.items():
            backoff.reset()
            self._ledger.faults.clear(cause)
        self._requeue(self._ledger.requests.awaiting("model", "key"), now)

    def retry_all(self, now: datetime) -> None:
        """After a restart the settings may be other ones."""
        self._requeue(self._ledger.requests.awaiting("setup", "model", "key", "budget"), now)

    def retry_due(self, now: datetime) -> float | None:
        """Returns the seconds until the next try."""
        broke = self._ledger.requests.awaiting("budget")
        self._requeue(
            [r for r in broke if r.changed.astimezone(now.tzinfo).date() != now.date()], now
        )
        waits = []
        for cause, backoff in self._backoffs.items():
            if longest_waiting := self._ledger.requests.awaiting(cause, limit=1):
                if not backoff.remaining:
                    self._requeue(longest_waiting, now)
                    backoff.fail()
                waits.append(backoff.remaining)
        return min(waits, default=None)

    def _requeue(self, records: list[Record], now: datetime) -> None:
        for record in records:
            self._ledger.requests.move(record.id, State.QUEUED, now)
