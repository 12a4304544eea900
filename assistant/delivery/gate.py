"""The gate between what a rule or a worker wants done and the outbox."""

from collections.abc import Sequence
from datetime import datetime

from assistant.context import Context
from assistant.domain.effect import Effect
from assistant.domain.outcome import Outcome
from assistant.domain.request import State
from assistant.effects.approval import why_held
from assistant.ledger.requests import Record


def commit(context: Context, record: Record, outcome: Outcome, now: datetime) -> None:
    """Stores a run's outcome. What foreign text may have steered is held for approval."""
    tainted = outcome.tainted or record.tainted
    with context.ledger.transaction():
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
    """What a rule read from the owner's own words is clean, whatever came with them."""
    with context.ledger.transaction():
        _admit(context, record, effects, now, tainted=False)
        tainted = any(effect.brings_foreign_text for effect in effects)
        context.ledger.requests.move(
            record.id, State.RUNNING, now, ending=State.DONE, tainted=tainted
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
