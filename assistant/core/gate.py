"""The gate between what a rule or a worker wants done and the outbox.

Each effect is stored as pending, or held until the owner approves it.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime

from assistant.base.text import paragraphs
from assistant.core.context import Context
from assistant.core.feature import is_background
from assistant.core.handler import handler_for
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.outcome import Outcome
from assistant.domain.request import State
from assistant.ledger.requests import Record

MAX_TAINTED_EFFECTS = 25
_AT_LIMIT = f"It read foreign text, and has reached the limit of {MAX_TAINTED_EFFECTS} changes."


def commit(context: Context, record: Record, outcome: Outcome, now: datetime) -> None:
    """Stores a run's outcome. Setting `ending` makes `Deliverer.tick` pick the request up."""
    tainted = outcome.tainted or record.tainted
    with context.ledger.transaction():
        if record.step:
            outcome = _settle_job(context, record, outcome)
        _admit(context, record, outcome.effects, now, tainted=tainted)
        context.ledger.requests.move(
            record.id,
            State.RUNNING,
            now,
            ending=State.FAILED if outcome.failure else State.DONE,
            reason=context.secrets.redact(outcome.failure or outcome.caveat),
            answer=outcome.text,
            model=outcome.model,
            tainted=tainted,
        )


def commit_ruled(
    context: Context, record: Record, effects: Sequence[Effect], now: datetime
) -> None:
    """For effects that a rule read from the owner's words. They are clean, whatever came along."""
    with context.ledger.transaction():
        _admit(context, record, effects, now, tainted=False)
        tainted = any(effect.brings_foreign_text for effect in effects)
        answer = paragraphs(*(getattr(each, "body", "") for each in effects if each.holds_answer))
        context.ledger.requests.move(
            record.id, State.RUNNING, now, ending=State.DONE, tainted=tainted, answer=answer
        )


def _admit(
    context: Context, record: Record, effects: Sequence[Effect], now: datetime, *, tainted: bool
) -> None:
    passed: list[Effect] = []
    for effect in effects:
        why = why_held(context, record, effect, now, tainted=tainted, passed=passed)
        if why is None:
            context.ledger.effects.add(record.id, record.round, effect, "pending")
            passed.append(effect)
        else:
            context.ledger.effects.add(record.id, record.round, effect, "held", why)


def why_held(
    context: Context,
    record: Record,
    effect: Effect,
    now: datetime,
    *,
    tainted: bool,
    passed: Iterable[Effect],
) -> str | None:
    """None if it is carried out unasked. Otherwise a reason, which is empty if none is needed.

    `passed` are the effects before it that were not held. A tool asks this too, so that it never
    tells the model that a mere proposal is done.
    """
    handler = handler_for(context, record, effect, now)
    if handler.needs_approval() or (effect.is_owners_alone and is_background(record)):
        return ""
    if not tainted or not _is_counted(effect):
        return None
    if not handler.is_safe_if_tainted():
        return ""
    return _AT_LIMIT if sum(map(_is_counted, passed)) >= MAX_TAINTED_EFFECTS else None


def _is_counted(effect: Effect) -> bool:
    """The answer itself reaches the owner, however much came before it."""
    return not (effect.holds_answer or effect.is_question or effect.is_wait or effect.is_silence)


def _settle_job(context: Context, record: Record, outcome: Outcome) -> Outcome:
    """Keeps a further step's words as its receipt. Returns the outcome of all steps so far."""
    ledger = context.ledger
    if outcome.tainted and not record.tainted:
        ledger.origins.keep_clean(record.id)
    job = next(row for row in ledger.effects.of(record.id) if row.number == record.step)
    said = context.secrets.redact(paragraphs(outcome.failure, outcome.text))
    ledger.effects.settle(job, "failed" if outcome.failure else "applied", Receipt(text=said))
    reason = f"{record.reason_so_far} {outcome.caveat}".strip()
    return Outcome(
        text=record.answer,
        effects=outcome.effects,
        model=record.model or outcome.model,
        caveat=reason,
        failure=reason if record.ending_so_far == State.FAILED else "",
    )
