"""The last step: the next background job, or else the log, the final state and the one answer."""

import logging
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.base.text import show_time
from assistant.core.context import Context
from assistant.core.feature import prompt_channels
from assistant.core.folding import folded, proposal_of
from assistant.core.handler import handler_for
from assistant.core.hooks import hooks
from assistant.core.summary import prefaces, proposal_text, remarks, summary_lines
from assistant.core.taps import taps_of
from assistant.domain.message import Message, Receipt
from assistant.domain.request import MAX_REQUEST_CHARACTERS, State
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.inert import inert, inert_line
from assistant.vault.lines import append_lines, split_lines
from assistant.vault.names import block_prefix, log_pages

# Phones open long notes slowly, and each entry rewrites the note.
_PAGE_CHARACTERS = 300_000
_APPROVER_PATIENCE = timedelta(minutes=5)
log = logging.getLogger(__name__)


def close(context: Context, record: Record, now: datetime) -> bool:
    """Call once each effect was tried. The answer joins the outbox, where a `Sender` finds it.

    False if a feature has added a last effect instead, which must be tried first.
    """
    rows = context.ledger.effects.of_round(record.id, record.round)
    closed = _closed(context, record, rows, now)
    if closed.state == State.DONE and _add_last_effect(context, closed):
        return False
    _end(context, record, closed, rows, now)
    return True


def _end(
    context: Context, record: Record, closed: Record, rows: list[EffectRow], now: datetime
) -> None:
    ledger = context.ledger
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
            reason_so_far=closed.reason_so_far,
        )
        log.info("%s %s", closed.id, closed.state)
        for asker in askers:
            ledger.requests.move(asker.id, asker.state, now, reason=asker.reason, note=asker.note)
        is_news = not (silent or is_quiet(rows))
        if record.approver or (record.ending in (State.DONE, State.FAILED) and is_news):
            _send_answer(context, record, now)


def is_quiet(rows: list[EffectRow]) -> bool:
    """Whether a notice stands for the answer of the round that has these effects."""
    return all(row.state == "applied" for row in rows) and any(row.effect.is_quiet for row in rows)


def hand_over(context: Context, record: Record, now: datetime) -> bool:
    """Queues the request for its next background job. False if it has none to do now."""
    ledger = context.ledger
    rows = ledger.effects.of_round(record.id, record.round)
    jobs = [row for row in rows if row.is_job and row.state == "pending"]
    job = min(jobs, key=lambda row: row.follows_answer, default=None)
    if job is None:
        return False
    closed = _closed(context, record, rows, now)
    if job.follows_answer and closed.awaits == "approval":
        return False  # The proposal must not wait for the job, so the job waits for the decision.
    with ledger.transaction():
        if ledger.requests.get(record.id).ending != record.ending:
            return True  # superseded meanwhile; the next turn closes it as that
        # A job with a receipt is being retried, and then its result is all the news there is.
        if job.follows_answer and not job.receipt:
            _send_answer(context, record, now)
        ledger.requests.move(
            record.id,
            State.QUEUED,
            now,
            awaits="worker",
            step=job.number,
            ending_so_far=record.ending,
            reason_so_far=record.reason,
            note=closed.note,
        )
    return True


def _add_last_effect(context: Context, record: Record) -> bool:
    """Lets a feature add to a request that is about to end as done. False if none does."""
    ledger = context.ledger
    wanted = (each.last_effect(context, record) for each in hooks())
    if not (effect := next(filter(None, wanted), None)):
        return False
    with ledger.transaction():
        if ledger.requests.get(record.id).ending == record.ending:  # not withdrawn meanwhile
            ledger.effects.add(record.id, record.round, effect, "pending")
    return True


def tell_of_waits(context: Context, now: datetime) -> None:
    """An approval's reply is its job's result. If that is held up, the owner hears why, once."""
    requests = context.ledger.requests
    for record in requests.stalled_approvals(now - _APPROVER_PATIENCE):
        if record.awaits_reply and (approver := _route(context, record)):
            why = record.obstacle or record.reason
            notice = Message(
                key=f"{approver.id}-waits",
                channel=approver.channel,
                reply_to=approver.reply_to,
                request=record.id,
                text=inert(f"Approved {record.id}, but it waits. {why}"),
            )
            context.ledger.messages.add(notice, now)


def _closed(context: Context, record: Record, rows: list[EffectRow], now: datetime) -> Record:
    """The record as it will be: a proposal goes first, then a wait, a failure, a question."""
    assert record.ending
    applied = [(row.effect, row.receipt) for row in rows if row.state == "applied" and row.receipt]
    applied.sort(key=lambda pair: not pair[0].holds_answer)
    notes = (receipt.note for effect, receipt in applied if effect.is_result)
    record = replace(record, state=record.ending, awaits=None, obstacle="", note=next(notes, None))
    if record.state not in (State.DONE, State.FAILED):
        return record
    problem = _problem(record, rows)
    if proposal := proposal_of(context, record, rows, now):
        reason = f"{problem} {proposal_text(record.id, proposal)}".lstrip()
        return replace(record, state=State.WAITING, awaits="approval", reason=reason)
    for effect, receipt in applied:
        if effect.is_wait:
            reason = f"{problem} {receipt.text}".lstrip()
            return replace(record, state=State.WAITING, awaits="wake", reason=reason)
    if record.state == State.FAILED or _failures(rows):
        return replace(record, state=State.FAILED, reason=problem)
    for effect, receipt in applied:
        if effect.is_question:
            asked = receipt.text + "." * receipt.text[-1:].isalnum()
            reason = f"{problem} {asked} Answer with “{record.id}: …”.".lstrip()
            return replace(record, state=State.WAITING, awaits="answer", reason=reason)
    if waits := " ".join(receipt.text for receipt in _deferred(rows)):
        reason, so_far = f"{problem} {waits}".lstrip(), record.reason
        return replace(
            record, state=State.WAITING, awaits="note", reason=reason, reason_so_far=so_far
        )
    return record


def _deferred(rows: list[EffectRow]) -> list[Receipt]:
    return [row.receipt for row in rows if row.is_deferred and row.receipt]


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


def _send_answer(context: Context, record: Record, now: datetime) -> None:
    """An approval that set a job going gets that job's result as its reply, and none of its own."""
    if _route(context, record) and not context.ledger.requests.is_approver(record.id):
        context.ledger.messages.add(answer_of(context, record, now), now)


def answer_of(context: Context, record: Record, now: datetime) -> Message:
    """The one answer of a request in delivery, as things stand.

    After an approval, it leaves out what the owner was told with the proposal.
    """
    ledger, route = context.ledger, _route(context, record) or record
    rows = ledger.effects.of_round(record.id, record.round)
    closed = _closed(context, record, rows, now)
    above = [] if record.approved_from else prefaces(context, record)
    message = Message(
        key=route.answer_key if record.approver else _answer_key(closed, record.ending, rows),
        channel=route.channel,
        reply_to=route.reply_to,
        subject="" if route.reply_to is not None else record.subject,
        request=record.id,
        text="" if record.approved_from else inert(record.answer),
        problem=_problem(record, rows),
        failed=closed.state == State.FAILED,
        receipts=tuple(Receipt(text=each.plain) for each in above),
        proposal=tuple(proposal_of(context, record, rows, now)),
        taps=tuple(taps_of(ledger, closed)),
        note=closed.note,
        cost=ledger.spend.of(record.id),
    )
    news = (row for row in rows if row.state == "applied" and row.number >= record.approved_from)
    for row, receipt in folded([(row, row.receipt) for row in news if row.receipt]):
        message = handler_for(context, closed, row.effect, now).tell(message, receipt)
    shown = record.answer if message.text else ""  # A long answer begins with its warning.
    said = remarks(context, closed, rows)
    added = (Receipt(text=each) for each in said if f"> [!warning] {each}" not in shown)
    return replace(message, receipts=(*message.receipts, *_deferred(rows), *added))


def _answer_key(closed: Record, ending: State | None, rows: list[EffectRow]) -> str:
    """A known key adds no message, so a round that closes again is answered only if it failed.

    That is not so for a job that follows the answer, whose failure stands in the vault.
    """
    late = {row.number for row in rows if row.follows_answer}
    failed = (row for row in rows if row.state == "failed")
    has_failed = ending == State.FAILED or any(late.isdisjoint((r.number, r.step)) for r in failed)
    return closed.answer_key + ("-failed" if has_failed and closed.state == State.FAILED else "")


def _route(context: Context, record: Record) -> Record | None:
    """A question that went out by mail gets its result there, wherever it was answered."""
    if record.approver:
        return context.ledger.requests.get(record.approver)
    if record.reply_to is not None:
        return record
    for each in hooks():
        if channel := each.answer_channel(context, record):
            return replace(record, channel=channel)
    parent = context.ledger.requests.get(record.parent) if record.parent else None
    if parent and parent.reply_to is not None:
        rows = context.ledger.effects.of_round(parent.id, parent.round)
        if any(row.effect.is_question for row in rows):
            return parent
    return None


def write_log(context: Context, record: Record, rows: list[EffectRow]) -> None:
    """Adds the request and its answer to the month's log. The block id makes a repeat harmless."""
    received = record.received.astimezone(context.settings.zone)
    block_id = f"{block_prefix(record.id)}{record.round}-{record.state}"
    for path in log_pages(context.settings, received):
        text = context.vault.read(path)
        if block_id in (text or ""):
            return
        if len(text or "") < _PAGE_CHARACTERS:
            break
    when = show_time(received, received.date())
    entry = [
        f"**{when}** · {record.channel} · `{record.id}` · {record.state} {block_id}",
        *(
            f"> {inert_line(context.secrets.redact(line))}".rstrip()
            for line in logged_words(record)
        ),
        "",
        *(f"- {preface.logged}" for preface in prefaces(context, record)),
        *(f"- {line}" for line in summary_lines(context, record, rows, singly=True)),
        "",
    ]
    context.vault.write(path, append_lines(text or "", entry), expected=text)


def logged_words(record: Record) -> list[str]:
    """The owner's words in a request. A subject often only repeats the text."""
    text = record.text[:MAX_REQUEST_CHARACTERS]
    if record.channel in prompt_channels():
        return split_lines(text.partition("\n\n")[0])
    repeats = text.casefold().startswith(record.subject.casefold())
    return split_lines((text if repeats else f"{record.subject}\n{text}").strip())
