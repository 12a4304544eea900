"""Calls to outside tools."""

from assistant.delivery.handlers.base import Handler
from assistant.domain.effects import CallOutside


class CallOutsideHandler(Handler[CallOutside]):
    def needs_approval(self) -> bool:
        return True
