"""Waking the errands whose time or mail has come."""

from datetime import datetime

from assistant.core.context import Context
from assistant.core.service import Service, Stage
from assistant.domain.message import Message
from assistant.domain.request import State
from assistant.features.errands.awaited import note_start
from assistant.features.errands.store import (
    ERRANDS,
    Errand,
    parked,
    trouble_of,
    unseen,
)
from assistant.ledger.requests import Record, next_round
from assistant.vault.inert import inert


class ErrandService(Service):
    name = "Errands"
    stage = Stage.DELIVER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._seen: object = None
        self._next: float | None = None

    def tick(self, now: datetime) -> float | None:
        """It reads the errands only when the ledger has changed or the next time has come."""
        is_time = self._next is not None and self._next <= now.timestamp()
        if is_time or self._seen != self.ledger.revision():
            seen, times = self.ledger.revision(), []
            for record, errand in parked(self.ledger):
                if errand.mail_for(record.round + 1) or errand.is_due(now):
                    self._wake(record.id, now)
                else:
                    times.append(errand.until.timestamp())
            self._seen, self._next = seen, min(times, default=None)
        return self._next and self._next - now.timestamp()

    def _wake(self, id: str, now: datetime) -> None:
        ledger = self.ledger
        with ledger.transaction():  # A command may have cancelled it just now.
            record, errand = ledger.requests.get(id), ledger.state.get(ERRANDS[id])
            if not (errand and errand.is_parked(record)) or self._is_followed_up(record):
                return
            if not errand.mail_for(record.round + 1) and unseen(self.context, errand):
                self._tell_of_trouble(record, errand, now)
                return
            for row in ledger.effects.of_round(id, record.round):
                if row.state in ("held", "pending"):
                    ledger.effects.carry_over(row, row.state)
            if not record.tainted:
                ledger.origins.keep_clean(id)
            note_start(self.context, id)
            changes = next_round(record) | {"awaits": "worker", "answer": "", "note": None}
            ledger.requests.move(id, State.QUEUED, now, **changes)

    def _is_followed_up(self, record: Record) -> bool:
        """The owner's newer words go first, since they may move or end the wait."""
        requests = self.ledger.requests
        busy = [*requests.in_state(State.QUEUED), *requests.in_state(State.RUNNING)]
        busy += requests.awaiting("model", "key", "budget")
        return any(other.parent and other.thread == record.thread for other in busy)

    def _tell_of_trouble(self, record: Record, errand: Errand, now: datetime) -> None:
        """Once for each deadline, the owner hears why nothing comes of it."""
        if trouble := trouble_of(self.context, errand):
            key = f"{record.id}-unseen-{errand.until:%Y%m%d%H%M}"
            text = (
                f"{record.id} cannot tell whether {errand.senders} has answered. {trouble}"
                f" It goes on once it can. “retry {record.id}” goes on without looking."
            )
            if record.reply_to is None:
                self.ledger.notices.add(key, "trouble", text, now)
            else:
                message = Message(
                    key=key,
                    channel=record.channel,
                    reply_to=record.reply_to,
                    request=record.id,
                    text=inert(text),
                )
                self.ledger.messages.add(message, now)
