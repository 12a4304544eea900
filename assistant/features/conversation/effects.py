"""The owner's say over a request."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Literal

from assistant.base.errors import AssistantError
from assistant.base.text import shorten, show_count, show_dollars
from assistant.core.context import Context
from assistant.core.handler import Handler, Writer
from assistant.core.hooks import hooks
from assistant.core.taps import overtaken
from assistant.core.undo import require_undoable, take_back
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.features.conversation.meaning import (
    DECIDED,
    LAST_DECIDED,
    change_meant,
    decision_meant,
    in_brief,
    which_of,
)
from assistant.ledger.requests import Record, next_round
from assistant.ledger.state import StateMap
from assistant.vault.tasks import parse_tasks

_ANSWERS = StateMap[str]("control:answers", "")
_MEANT = StateMap[str]("control:meant", "")
"""By effect, the request that words with no id came to."""

Action = Literal["cancel", "retry", "undo", "approve", "reject"]


class Control(Effect):
    """Only a rule makes this, from the owner's own words. No tool offers it to a model."""

    is_owners_alone = True
    is_command = True
    is_minor = True

    kind: str = "control"
    action: Action
    target: str
    """Empty if the owner named no request. "Yes" is then `approve`, and "no" is `reject`."""


class ControlHandler(Handler[Control]):
    def apply(self, writer: Writer) -> Receipt:
        """A repeat finds its answer stored. Done twice, "approve" would find no proposal."""
        if not self.effect.target:
            if isinstance(meant := self._meant(writer.key), Receipt):
                return meant
            self.ledger.state.set(_MEANT[writer.key], meant.id)
            self.effect = replace(self.effect, target=meant.id)
            # The owner gave no id, so an id alone would not tell them what was done.
            return replace(self._obey(writer), items=(in_brief(meant),))
        return self._obey(writer)

    def _meant(self, key: str) -> Record | Receipt:
        if known := self.ledger.state.get(_MEANT[key]):
            return self.ledger.requests.get(known)
        if self.effect.action == "undo":
            return change_meant(self.context, self.record, self.now)
        meant = decision_meant(self.context, self.record)
        if isinstance(meant, Record) and meant.awaits not in ("approval", "flood"):
            return which_of([meant])  # An answer needs a request of its own, to go on with.
        return meant

    def _obey(self, writer: Writer) -> Receipt:
        with self.ledger.transaction():
            answer, before = _ANSWERS[writer.key], self._standing()
            said = self.ledger.state.get(answer) or self._steer()
            self.ledger.state.set(answer, said)
        return Receipt(text=said, restored=tuple(sorted(before - self._standing())))

    def describe(self) -> str:
        return f"{self.effect.action} {self.effect.target}".strip()

    def _steer(self) -> str:
        requests, order = self.ledger.requests, self.effect
        if not requests.find(order.target):
            raise AssistantError(f"There is no request {order.target}. Nothing was changed.")
        if said := overtaken(self.ledger, self.record.id, order.target):
            return said
        said = steer(self.context, order.action, order.target, self.now)
        target = requests.get(order.target)
        if order.action in ("approve", "undo"):
            self.ledger.state.set(DECIDED[self.record.id], target.id)
        starts_job = order.action == "approve" and target.approved_from
        # The job's result takes the place of this request's reply, which must hold nothing else.
        is_alone = len(self.ledger.effects.of(self.record.id)) == 1
        if starts_job and is_alone and self.record.reply_to is not None:
            requests.move(
                target.id, target.state, self.now, ending=target.ending, approver=self.record.id
            )
        return said

    def _standing(self) -> set[str]:
        writes = self.ledger.journal.of(self.effect.target)
        return {write.path for write in writes if write.state != "undone"}


def steer(context: Context, action: Action, id: str, now: datetime) -> str:
    """Returns a sentence for the owner, or raises one."""
    with context.ledger.transaction():
        said = _ACTIONS[action](context, context.ledger.requests.get(id), now)
        if action in ("approve", "reject"):
            context.ledger.state.set(LAST_DECIDED, id)
        return said


def _cancel(context: Context, record: Record, now: datetime) -> str:
    if record.state == State.CANCELLED:
        return f"{record.id} was cancelled already."
    if record.state == State.FAILED:
        reason = f"It had failed, and you put it aside. {record.reason}"
        context.ledger.effects.move(record.id, "pending", "dropped")
        context.ledger.requests.move(record.id, State.CANCELLED, now, reason=reason)
        return f"Put {record.id} aside."
    if not record.is_open:
        raise AssistantError(
            f"{record.id} has ended ({record.state}).",
            fix=f"“undo {record.id}” takes back what it did.",
        )
    context.ledger.withdraw(record.id, State.CANCELLED, "Cancelled by you.", now)
    cost = context.ledger.spend.of(record.id)
    spent = "" if cost is None else f" It cost {show_dollars(cost)}."
    return f"Cancelled {record.id}.{spent}"


def _retry(context: Context, record: Record, now: datetime) -> str:
    if record.state in (State.QUEUED, State.RUNNING) or record.ending:
        return f"{record.id} is being worked on already."
    if record.awaits == "note":
        return f"{record.id} goes on by itself. {record.reason}"
    if record.state in (State.DONE, State.SUPERSEDED):
        raise AssistantError(
            f"{record.id} is {record.state}, and a retry would do its work twice.",
            fix=f"Write “{record.id}: …” to ask for a change, or undo it first.",
        )
    ledger = context.ledger
    if record.awaits in ("setup", "model", "key", "budget"):
        # It goes on from where it stopped, within the same cap.
        ledger.requests.move(record.id, State.QUEUED, now)
    elif not _retry_jobs(context, record, now):
        ledger.effects.move(record.id, "held", "dropped")
        ledger.effects.move(record.id, "pending", "dropped")
        changes = next_round(record) | {"answer": "", "note": None}
        ledger.requests.move(record.id, State.QUEUED, now, **changes)
    return f"{record.id} is queued again."


def _retry_jobs(context: Context, record: Record, now: datetime) -> bool:
    """Where nothing failed but background jobs, only those run again. All else stands."""
    rows = context.ledger.effects.of_round(record.id, record.round)
    again = {row.number if row.is_job else row.step for row in rows if row.state == "failed"}
    is_undone = any(row.state == "undone" for row in rows)
    if not again or 0 in again or is_undone or record.is_open or record.ending_so_far != State.DONE:
        return False
    for row in rows:
        if row.step not in again:
            context.ledger.effects.carry_over(row, "pending" if row.number in again else row.state)
    changes = next_round(record) | {"ending": State.DONE, "reason": record.reason_so_far}
    context.ledger.requests.move(record.id, State.RUNNING, now, **changes)
    return True


def _undo(context: Context, record: Record, now: datetime) -> str:
    if record.state == State.SUPERSEDED:
        raise AssistantError(f"{record.id} was taken back already. {record.reason}")
    writes = context.ledger.journal.of(record.id)
    rows = context.ledger.effects.of(record.id)
    has_more_to_do = record.is_open or any(row.is_deferred for row in rows)
    if not has_more_to_do and all(write.state == "undone" for write in writes):
        if writes:
            return f"{record.id} was undone already."
        return f"{record.id} changed no note, so there is nothing to undo."
    require_undoable(context, record.id)
    # One effect makes all the moves of a request, and each of them counts.
    files = Counter(write.key for write in writes if write.placed and write.state != "undone")
    changes = sum(files[row.key] or (row.state == "applied" and not row.is_job) for row in rows)
    kept = map(_in_words, take_back(context, record.id)[:5])
    stays = "".join(f" Kept, as you changed it since: {shorten(line, 80)}." for line in kept)
    context.ledger.withdraw(record.id, State.CANCELLED, f"Undone.{stays}", now)
    return f"Undid {record.id} ({show_count(changes, 'change')}).{stays}"


def _in_words(line: str) -> str:
    """A task without its box, which may have been ticked since, its fields and its block id."""
    return next((task.description for task in parse_tasks(line)), line)


def _approve(context: Context, record: Record, now: datetime) -> str:
    requests = context.ledger.requests
    if record.awaits == "flood":
        flood = requests.awaiting("flood")
        for each in flood:
            requests.move(each.id, State.QUEUED, now)
        rest = sum(each.after_flood(context, approved=True) for each in hooks())
        return f"Queued {show_count(len(flood) + rest, 'request')}."
    _require_proposal(record)
    held = [row for row in context.ledger.effects.of(record.id) if row.state == "held"]
    first = held[0].number if record.approved_from or any(row.is_job for row in held) else 0
    context.ledger.effects.move(record.id, "held", "pending")
    requests.move(
        record.id, State.RUNNING, now, ending=State.DONE, approved_from=first, approver=None
    )
    return f"Approved {record.id}."


def _reject(context: Context, record: Record, now: datetime) -> str:
    if record.awaits == "flood":
        flood = context.ledger.requests.awaiting("flood")
        rest = sum(each.after_flood(context, approved=False) for each in hooks())
        for each in flood:
            context.ledger.requests.move(each.id, State.CANCELLED, now, reason="Rejected by you.")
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
