"""Which effects are only proposed. The gate decides by this, and a tool tells the model by it."""

from collections.abc import Iterable
from datetime import datetime

from assistant.applying.handler import handler_for
from assistant.context import Context
from assistant.domain.background import BACKGROUND
from assistant.domain.effect import Effect
from assistant.ledger.requests import Record

MAX_TAINTED_EFFECTS = 25
_AT_LIMIT = f"It read foreign text, and has reached the limit of {MAX_TAINTED_EFFECTS} changes."


def why_held(
    context: Context,
    record: Record,
    effect: Effect,
    now: datetime,
    *,
    tainted: bool,
    passed: Iterable[Effect],
) -> str | None:
    """None if it is carried out unasked. The reason is empty where the proposal itself tells.

    `passed` are the effects before it that were not held.
    """
    handler = handler_for(context, record, effect, now)
    if handler.needs_approval() or (effect.is_owners_alone and record.channel in BACKGROUND):
        return ""
    if not tainted or not _is_counted(effect):
        return None
    if not handler.is_safe_if_tainted():
        return ""
    return _AT_LIMIT if sum(map(_is_counted, passed)) >= MAX_TAINTED_EFFECTS else None


def _is_counted(effect: Effect) -> bool:
    """The answer itself reaches the owner, however much came before it."""
    return not (effect.holds_answer or effect.is_question or effect.is_silence)
