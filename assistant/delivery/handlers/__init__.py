"""One handler for each kind of effect. A module here is loaded when its first effect comes."""

from datetime import datetime
from importlib import import_module
from typing import Any

from assistant.context import Context
from assistant.delivery.handlers.base import HANDLERS, Handler
from assistant.domain.effects import Effect
from assistant.ledger.requests import Record


def handler_for(context: Context, record: Record, effect: Effect, now: datetime) -> Handler[Any]:
    import_module(f"{__name__}.{type(effect).__module__.rpartition('.')[2]}")
    return HANDLERS[type(effect)](context, record, effect, now)
