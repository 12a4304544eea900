"""The gate between what a rule or a worker wants done and the outbox."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial

from assistant.applying.handler import handler_for
from assistant.context import Context
from assistant.domain.effect import Effect
from assistant.domain.outcome import Outcome
from assistant.domain.request import State
from assistant.ledger.requests import Record

MAX_TAINTED_EFFECTS = 25
_AT_LIMIT = f"It read foreign text, and has reached the limit of {MAX_TAINTED_EFFECTS} changes."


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
    add, passed = partial(context.ledger.effects.add, record.id, record.round), 0
    for effect in effects:
        handler = handler_for(context, record, effect, now)
        if handler.needs_approval() or (tainted and not handler.is_safe_if_tainted()):
            add(effect, "held")
        elif tainted and passed == MAX_TAINTED_EFFECTS and not effect.holds_answer:
            add(effect, "held", _AT_LIMIT)
        else:
            add(effect, "pending")
            passed += 1
