"""Keeping the ledger's routines equal to their notes, and starting those that are due."""

from dataclasses import replace
from datetime import datetime, timedelta

from assistant.context import Context
from assistant.duty import Duty
from assistant.routines.notes import index_note, set_aside
from assistant.routines.runs import run_due
from assistant.vault.changes import is_under
from assistant.vault.scanning import noting_problem, originals_in

# A clock that goes back by less simply catches up. After more, it was wrong before.
_BELIEVABLE_JUMP = timedelta(days=1)


class Routines(Duty):
    name = "Routines"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._folder = self.settings.paths.routines
        self._notes = context.changes.follow(lambda rel: is_under(rel, self._folder))
        self._looked: datetime | None = None
        self._next: datetime | None = None

    def tend(self, now: datetime) -> float | None:
        went_back = self._looked and now.timestamp() < self._looked.timestamp()
        if self._notes.is_stale or went_back or (self._next and self._next <= now):
            with self._notes.looking():
                self._scan(now)
                self._next = min(self._run(now), default=None)
        self._looked = now
        return self._next.timestamp() - now.timestamp() if self._next else None

    def _scan(self, now: datetime) -> None:
        known = {routine.path: routine for routine in self.ledger.routines.all()}
        paths = originals_in(self.vault, self._folder)
        gone = [known[path] for path in known.keys() - set(paths)]
        problems: dict[str, str] = {}
        for path in paths:
            old = known.get(path)
            with noting_problem(problems, path):
                if index_note(self.context, path, gone=gone):
                    continue
            if old:
                self.ledger.routines.put(set_aside(old))
        for routine in gone:
            self.ledger.routines.remove(routine.path)
        self.ledger.faults.replace("routine", problems, now, needs_owner=True)

    def _run(self, now: datetime) -> list[datetime]:
        """Returns each routine's next run."""
        upcoming = []
        for routine in self.ledger.routines.all():
            if routine.state != "active":
                continue
            if routine.ran_until - now > _BELIEVABLE_JUMP:
                routine = replace(routine, ran_until=now)  # noqa: PLW2901
                self.ledger.routines.put(routine)
            if any(due <= now for due in routine.runs_after(routine.ran_until, 1)):
                run_due(self.context, routine, now)
            upcoming += routine.runs_after(max(routine.ran_until, now), 1)
        return upcoming
