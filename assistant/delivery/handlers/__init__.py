"""One handler for each kind of effect. A module here is loaded when its first effect comes."""

from datetime import datetime
from typing import Any

from assistant.context import Context
from assistant.delivery.handlers.base import HANDLERS, Handler
from assistant.domain.effects import Effect
from assistant.ledger.requests import Record


def handler_for(context: Context, record: Record, effect: Effect, now: datetime) -> Handler[Any]:
    effect.module_in(__name__)  # which registers its handlers
    return HANDLERS[type(effect)](context, record, effect, now)
