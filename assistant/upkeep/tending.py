"""Tidying the home once a day."""

from contextlib import suppress
from datetime import date, datetime

from assistant.config.home import Home
from assistant.context import Context
from assistant.delivery.since_backup import note_running
from assistant.duty import Duty
from assistant.upkeep.pruning import prune
from assistant.vault.private_places import PRIVATE_PLACES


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
        _shut_out_others(self.context.home)
        # In portions, so that a large backlog holds up no request.
        if prune(self.context, now, most=None if self._once else 50):
            return 1
        self._tidied = now.date()
        return None


def _shut_out_others(home: Home) -> None:
    """`init` makes the home for the owner alone, but a folder that was there keeps its mode."""
    ours = (home.ledger, home.search_index, home.root / PRIVATE_PLACES, home.log, home.config)
    files = (file for path in ours for file in home.root.glob(f"{path.name}*"))
    for path in (*files, home.runs, home.attachments, home.history, home.backups):
        with suppress(OSError):  # It is missing, or its file system has no modes.
            if (mode := path.stat().st_mode) & 0o077:
                path.chmod(mode & 0o700)
