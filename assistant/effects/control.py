"""The owner's say over a request. Each action returns a sentence, or raises one."""

from collections.abc import Callable
from datetime import datetime
from typing import Literal

from assistant.applying.handler import Handler
from assistant.applying.undo import require_undoable, take_back
from assistant.applying.writer import Writer
from assistant.context import Context
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.domain.wording import shorten, show_count, show_dollars
from assistant.ledger.requests import Record
from assistant.vault.todo_list import parse_tasks

Action = Literal["cancel", "retry", "undo", "approve", "reject"]


class Control(Effect):
    """Only a rule makes this, from the owner's own words. No tool offers it to a model."""

    is_owners_alone = True
    is_command = True

    kind: str = "control"
    action: Action
    target: str


class ControlHandler(Handler[Control]):
    def apply(self, writer: Writer) -> Receipt:
        """A repeat finds its answer in the mark. Done twice, "approve" would find no proposal."""
        with self.ledger.transaction():
            mark, before = f"control:{writer.key}", self._standing()
            said = self.ledger.marks.get(mark)
            said = said or control(self.context, self.effect.action, self.effect.target, self.now)
            self.ledger.marks.set(mark, said)
        return Receipt(text=said, restored=tuple(sorted(before - self._standing())))

    def describe(self) -> str:
        return f"{self.effect.action} {self.effect.target}"

    def _standing(self) -> set[str]:
        writes = self.ledger.journal.of(self.effect.target)
        return {write.path for write in writes if write.state != "undone"}


def control(context: Context, action: Action, id: str, now: datetime) -> str:
    with context.ledger.transaction():
        return _ACTIONS[action](context, context.ledger.requests.get(id), now)


def _cancel(context: Context, record: Record, now: datetime) -> str:
    if record.state == State.CANCELLED:
        return f"{record.id} was cancelled already."
    if not record.is_open:
        if chores := [each for each in context.ledger.requests.chores_of(record) if each.is_open]:
            return " ".join(_cancel(context, chore, now) for chore in chores)
        if record.state == State.FAILED:
            reason = f"It had failed, and you put it aside. {record.reason}"
            context.ledger.requests.move(record.id, State.CANCELLED, now, reason=reason)
            return f"Put {record.id} aside."
        raise AssistantError(
            f"{record.id} has ended ({record.state}).",
            fix=f"“undo {record.id}” takes back what it did.",
        )
    context.ledger.withdraw(record.id, State.CANCELLED, "Cancelled by you.", now)
    cost = context.ledger.spend.of(record.id)
    return f"Cancelled {record.id}." + (
        f" It cost {show_dollars(cost)}." if cost is not None else ""
    )


def _retry(context: Context, record: Record, now: datetime) -> str:
    if record.state in (State.QUEUED, State.RUNNING) or record.ending:
        return f"{record.id} is being worked on already."
    if record.state in (State.DONE, State.SUPERSEDED):
        raise AssistantError(
            f"{record.id} is {record.state}, and a retry would do its work twice.",
            fix=f"Write “{record.id}: …” to ask for a change, or undo it first.",
        )
    # One that only waits for a model goes on from its last step, within the same cap.
    goes_on = record.awaits in ("setup", "model", "key", "budget")
    context.ledger.effects.move(record.id, "held", "dropped")
    context.ledger.requests.move(
        record.id, State.QUEUED, now, round=record.round + (not goes_on), answer="", note=None
    )
    return f"{record.id} is queued again."


def _undo(context: Context, record: Record, now: datetime) -> str:
    """With the chores that it set going: to the owner, they are part of the same request."""
    if record.state == State.SUPERSEDED:
        raise AssistantError(f"{record.id} was taken back already. {record.reason}")
    family = (record, *context.ledger.requests.chores_of(record))
    if standing := [each for each in family if _stands(context, each)]:
        for each in standing:
            require_undoable(context, each.id)
        return " ".join(_undo_one(context, each, now) for each in standing)
    if context.ledger.journal.of(record.id):
        return f"{record.id} was undone already."
    return f"{record.id} changed no note, so there is nothing to undo."


def _stands(context: Context, record: Record) -> bool:
    writes = context.ledger.journal.of(record.id)
    return record.is_open or any(write.state != "undone" for write in writes)


def _undo_one(context: Context, record: Record, now: datetime) -> str:
    applied = [row for row in context.ledger.effects.of(record.id) if row.state == "applied"]
    kept = map(_in_words, take_back(context, record.id)[:5])
    stays = "".join(f" Kept, as you changed it since: {shorten(line, 80)}." for line in kept)
    context.ledger.withdraw(record.id, State.CANCELLED, f"Undone.{stays}", now)
    return f"Undid {record.id} ({show_count(len(applied), 'change')}).{stays}"


def _in_words(line: str) -> str:
    """A task without its box, which may have been ticked since, its fields and its block id."""
    return next((task.description for task in parse_tasks(line)), line)


def _approve(context: Context, record: Record, now: datetime) -> str:
    requests = context.ledger.requests
    if record.awaits == "flood":
        flood = requests.awaiting("flood")
        for each in flood:
            requests.move(each.id, State.QUEUED, now)
        rest = context.ledger.jottings.decide_held(context.settings.paths.inbox, "approved")
        return f"Queued {show_count(len(flood) + rest, 'request')}."
    _require_proposal(record)
    context.ledger.effects.move(record.id, "held", "pending")
    requests.move(record.id, State.RUNNING, now, ending=State.DONE)
    return f"Approved {record.id}."


def _reject(context: Context, record: Record, now: datetime) -> str:
    if record.awaits == "flood":
        flood = context.ledger.requests.awaiting("flood")
        # They are not logged, so their lines must stay where the owner put them.
        context.ledger.jottings.reject_taken(context.settings.paths.inbox)
        for each in flood:
            context.ledger.requests.move(each.id, State.CANCELLED, now, reason="Rejected by you.")
        rest = context.ledger.jottings.decide_held(context.settings.paths.inbox, "rejected")
        return f"Rejected {show_count(len(flood) + rest, 'request')}."
    _require_proposal(record)
    context.ledger.effects.move(record.id, "held", "dropped")
    rows = context.ledger.effects.of_round(record.id, record.round)
    was_all = not record.answer and all(row.state == "dropped" for row in rows)
    ending = State.CANCELLED if was_all else State.DONE
    reason = "You rejected its proposal."
    context.ledger.requests.move(record.id, State.RUNNING, now, ending=ending, reason=reason)
    return f"Rejected {record.id}. Nothing of its proposal was done."


def _require_proposal(record: Record) -> None:
    if record.awaits != "approval":
        raise AssistantError(f"{record.id} has no open proposal.")


_ACTIONS: dict[Action, Callable[[Context, Record, datetime], str]] = {
    "cancel": _cancel,
    "retry": _retry,
    "undo": _undo,
    "approve": _approve,
    "reject": _reject,
}
