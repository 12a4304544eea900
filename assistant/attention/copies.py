"""Naming the sync client's conflict copies on Status.md."""

from datetime import datetime

from assistant.context import Context
from assistant.duty import Duty
from assistant.ledger.marks import OLDER_TODO_COPIES
from assistant.vault.names import conflict_original

# The watcher covers only our own folders, so the rest of the vault is walked now and then.
_WALK_EVERY_SECONDS = 3600


class ConflictCopies(Duty):
    name = "Conflict copies"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._copies = context.changes.follow(
            lambda rel: conflict_original(rel) is not None, _WALK_EVERY_SECONDS
        )

    def tend(self, now: datetime) -> None:
        if not self._copies.is_stale:
            return
        paths = self.settings.paths
        problems, older = {}, self.ledger.marks.get(OLDER_TODO_COPIES) or ()
        with self._copies.looking():
            for rel in self.vault.notes():
                if original := conflict_original(rel):
                    advice = f"Compare it with {original}, then delete it."
                    if original in (paths.inbox, paths.todo) and rel not in older:
                        advice = f"Its lines are merged with {original}, so you can delete it."
                    problems[rel] = f"Sync made the conflict copy {rel}. {advice}"
            self.ledger.faults.replace("copy", problems, now)
