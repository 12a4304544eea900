"""Tidying the home once a day."""

from datetime import date, datetime

from assistant.context import Context
from assistant.delivery.since_backup import note_running
from assistant.duty import Duty
from assistant.upkeep.pruning import prune


class Upkeep(Duty):
    name = "Tidying the home"
    needs_vault = False
    longest_pause = 3600.0

    def __init__(self, context: Context, *, once: bool) -> None:
        super().__init__(context)
        self._once = once
        self._tidied: date | None = None

    def tend(self, now: datetime) -> float | None:
        if self._tidied == now.date():
            return None
        note_running(self.ledger, now)
        # In portions, so that a large backlog holds up no request.
        if prune(self.context, now, most=None if self._once else 50):
            return 1
        self._tidied = now.date()
        return None
