"""Effects on calendars."""

from assistant.delivery.handlers.base import Handler
from assistant.domain.calendar_effects import ChangeEvent, Snooze


class ChangeEventHandler(Handler[ChangeEvent]):
    pass


class SnoozeHandler(Handler[Snooze]):
    pass
