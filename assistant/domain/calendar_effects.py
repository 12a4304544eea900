"""Effects on calendars."""

from typing import Literal

from assistant.domain.value import Value


class ChangeEvent(Value):
    kind: Literal["change_event"] = "change_event"


class Snooze(Value):
    kind: Literal["snooze"] = "snooze"
