"""The first duty of each turn. Those that need the vault rest while it fails."""

from datetime import datetime

from assistant.channels.inbox.baseline import note_new_places
from assistant.context import Context
from assistant.duty import Duty
from assistant.places.homes import Homes
from assistant.places.moves import Moves


class VaultCheck(Duty):
    name = "Vault"
    needs_owner = True
    longest_pause = 5.0

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.has_moved = False
        """Every duty must then be made anew, before another is tended."""
        self._moves, self._homes = Moves(context), Homes(context)
        self._is_first = True

    def tend(self, now: datetime) -> float | None:
        self.vault.require_content()
        if self._is_first:
            self._moves.take_in_settings()
        self.has_moved = self._moves.follow(now)
        if self.has_moved:
            return 0
        if self._is_first:
            note_new_places(self.context)
        self._is_first = False
        self._homes.require_sole(now)
        return self._moves.next_look
