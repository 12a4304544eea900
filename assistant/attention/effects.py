"""Asking for the status, and being away."""

from datetime import date

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.attention.away import set_away
from assistant.attention.status import status_lines
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt


class ShowStatus(Effect):
    is_command = True

    kind: str = "show_status"


class ShowStatusHandler(Handler[ShowStatus]):
    def apply(self, writer: Writer) -> Receipt:
        summary, *details = status_lines(self.context, self.now, without=self.record.id)
        return Receipt(text=summary, details=tuple(details))

    def describe(self) -> str:
        return "Show the status"


class SetAway(Effect):
    is_owners_alone = True

    kind: str = "set_away"
    until: date | None
    """The day of the owner's return. None: they are back."""


class SetAwayHandler(Handler[SetAway]):
    def apply(self, writer: Writer) -> Receipt:
        set_away(self.ledger, self.effect.until)
        return Receipt(text=self.describe())

    def describe(self) -> str:
        if not self.effect.until:
            return "Back: pings and digests go on"
        return f"Away until {self.show(self.effect.until)}: only your reminders ring, no digest"
