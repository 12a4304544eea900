"""The one gate that every effect passes on its way into the outbox."""

from collections.abc import Sequence
from datetime import datetime

from assistant.context import Context
from assistant.delivery.handlers import handler_for
from assistant.domain.effects import Effect
from assistant.domain.outcome import Outcome
from assistant.domain.request import State
from assistant.ledger.outbox import EffectState
from assistant.ledger.requests import Record

MAX_TAINTED_EFFECTS = 25


def commit(context: Context, record: Record, outcome: Outcome, now: datetime) -> None:
    """Stores a run's outcome. What foreign text may have steered is held for approval."""
    tainted = outcome.tainted or record.tainted
    allowance = MAX_TAINTED_EFFECTS
    with context.ledger.transaction():
        for effect in outcome.effects:
            handler = handler_for(context, record, effect, now)
            is_trusted = not tainted or (allowance > 0 and handler.is_safe_if_tainted())
            passes = is_trusted and not handler.needs_approval()
            allowance -= passes
            state: EffectState = "pending" if passes else "held"
            context.ledger.effects.add(record.id, record.round, effect, state)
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
        for effect in effects:
            context.ledger.effects.add(record.id, record.round, effect, "pending")
        tainted = any(effect.brings_foreign_text for effect in effects)
        context.ledger.requests.move(
            record.id, State.RUNNING, now, ending=State.DONE, tainted=tainted
        )
