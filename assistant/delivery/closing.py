"""The last step of a delivery: the log, the final state, and the one answer."""

import logging
from dataclasses import replace
from datetime import datetime

from assistant.applying.handler import handler_for
from assistant.attention.proposals import proposal_text
from assistant.attention.summary import remarks
from assistant.context import Context
from assistant.delivery.log import write_log
from assistant.domain.background import is_mailed
from assistant.domain.message import Message, Receipt
from assistant.domain.request import State
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.inert import inert

log = logging.getLogger(__name__)


def close(context: Context, record: Record, now: datetime) -> None:
    ledger = context.ledger
    rows = ledger.effects.of_round(record.id, record.round)
    proposal = [
        handler_for(context, record, row.effect, now).describe()
        for row in rows
        if row.state == "held"
    ]
    closed = _closed(record, rows, proposal)
    silent = closed.state == State.DONE and any(row.effect.is_silence for row in rows)
    askers = _askers(context, closed) if record.parent and closed.state != State.SUPERSEDED else []
    if not silent:
        write_log(context, closed, rows)
    for asker in askers:  # or a restore would ask the question again
        write_log(context, asker, [])
    with ledger.transaction():
        if ledger.requests.get(record.id).ending != record.ending:
            return  # superseded meanwhile; the next turn closes it as that
        ledger.requests.move(
            closed.id,
            closed.state,
            now,
            awaits=closed.awaits,
            reason=closed.reason,
            note=closed.note,
        )
        log.info("%s %s", closed.id, closed.state)
        for asker in askers:
            ledger.requests.move(asker.id, asker.state, now, reason=asker.reason, note=asker.note)
        if record.ending in (State.DONE, State.FAILED) and not silent:
            _answer(context, closed, rows, proposal, _problem(record, rows), now)


def _closed(record: Record, rows: list[EffectRow], proposal: list[str]) -> Record:
    """The record as it will be: a proposal outranks a failed effect, and that a question."""
    assert record.ending
    applied = [(row.effect, row.receipt) for row in rows if row.state == "applied" and row.receipt]
    applied.sort(key=lambda pair: not pair[0].holds_answer)
    notes = (receipt.note for effect, receipt in applied if effect.is_result)
    record = replace(record, state=record.ending, awaits=None, obstacle="", note=next(notes, None))
    if record.state not in (State.DONE, State.FAILED):
        return record
    problem = _problem(record, rows)
    if proposal:
        reason = f"{problem} {proposal_text(record.id, proposal)}".lstrip()
        return replace(record, state=State.WAITING, awaits="approval", reason=reason)
    if record.state == State.FAILED or _failures(rows):
        return replace(record, state=State.FAILED, reason=problem)
    for effect, receipt in applied:
        if effect.is_question:
            reason = f"{problem} {receipt.text} Answer with “{record.id}: …”.".lstrip()
            return replace(record, state=State.WAITING, awaits="answer", reason=reason)
    return record


def _why_held(rows: list[EffectRow]) -> str:
    return next((f"{row.reason} " for row in rows if row.state == "held" and row.reason), "")


def _failures(rows: list[EffectRow]) -> str:
    return " ".join(row.receipt.text for row in rows if row.state == "failed" and row.receipt)


def _problem(record: Record, rows: list[EffectRow]) -> str:
    """What went wrong or was left out. A question or a proposal must not hide it."""
    return f"{_why_held(rows)}{record.reason} {_failures(rows)}".strip()


def _askers(context: Context, follow_up: Record) -> list[Record]:
    """A request that asked a question ends with the request that brought the answer."""
    state = State.DONE if follow_up.is_open else follow_up.state
    reason = f"Answered, and continued as {follow_up.id}."
    return [
        replace(asker, state=state, awaits=None, reason=reason, note=follow_up.note)
        for asker in context.ledger.requests.thread_before(follow_up)
        if asker.awaits == "follow-up"
    ]


def _answer(
    context: Context,
    record: Record,
    rows: list[EffectRow],
    proposal: list[str],
    problem: str,
    now: datetime,
) -> None:
    """A round gets one answer, since a known key adds no message.

    So when an approval closes the same round again, the owner hears of it only if it failed.
    """
    route = _route(context, record)
    if route is None:
        return
    heard = tuple(Receipt(text=each.shown) for each in context.ledger.requests.heard(record.id))
    message = Message(
        key=record.answer_key + ("-failed" if record.state == State.FAILED else ""),
        channel=route.channel,
        reply_to=route.reply_to,
        subject="" if route.reply_to is not None else record.subject,
        request=record.id,
        text=inert(record.answer),
        problem=problem,
        failed=record.state == State.FAILED,
        receipts=heard,
        proposal=tuple(proposal),
        note=record.note,
        cost=context.ledger.spend.of(record.id),
    )
    for row in rows:
        if row.state == "applied" and row.receipt:
            message = handler_for(context, record, row.effect, now).tell(message, row.receipt)
    added = (Receipt(text=remark) for remark in remarks(context, record, rows))
    context.ledger.messages.add(replace(message, receipts=(*message.receipts, *added)), now)


def _route(context: Context, record: Record) -> Record | None:
    """A question that went out by mail gets its result there, wherever it was answered."""
    if record.reply_to is not None:
        return record
    if context.settings.mail and is_mailed(record.channel, record.text):
        return replace(record, channel="mail")
    parent = context.ledger.requests.get(record.parent) if record.parent else None
    if parent and parent.reply_to is not None:
        rows = context.ledger.effects.of_round(parent.id, parent.round)
        if any(row.effect.is_question for row in rows):
            return parent
    return None
