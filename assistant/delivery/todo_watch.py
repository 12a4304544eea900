"""Watching the to-do list, and merging its conflict copies task by task."""

from datetime import datetime

from assistant.context import Context
from assistant.delivery.todo_history import observe
from assistant.delivery.todo_merge import merge
from assistant.delivery.writer import Writer
from assistant.domain.digest import digest
from assistant.duty import Duty
from assistant.vault.names import conflict_original
from assistant.vault.settling import Settling
from assistant.vault.store import UnreadableNote

# Nothing is taken from the list as an order, so it need only outlast a download.
_LONGEST_SETTLE = 2.0


class TodoWatch(Duty):
    name = "To-do list"

    def __init__(self, context: Context, settle_seconds: float) -> None:
        super().__init__(context)
        self._path = self.settings.paths.todo
        self._changes = context.changes.follow(
            lambda rel: self._path in (rel, conflict_original(rel))
        )
        self._settling = Settling(min(settle_seconds, _LONGEST_SETTLE))

    def tend(self, now: datetime) -> float | None:
        if self._changes.is_stale or self._settling.has_missed(self._path, self.vault):
            with self._changes.looking():
                beside = self.vault.beside(self._path)
                copies = [rel for rel in beside if conflict_original(rel) == self._path]
                self._settling.notice([self._path, *copies], self.vault)
        # A list and its copy arrive together, so neither is read before both are whole.
        if (settled := self._settling.settled()) and len(settled) == len(self._settling.waits()):
            with self.context.home.lock("delivery", wait=True):
                self._read([path for path in settled if path != self._path], now)
            self._settling.done(settled)
        return max(self._settling.waits().values(), default=None)

    def _read(self, copies: list[str], now: datetime) -> None:
        problems = {}
        for path in (*copies, self._path):
            try:
                text = self.vault.read(path)
                if path == self._path:
                    observe(self.context, text, now)
                elif text:
                    self._merge(text, now)
            except UnreadableNote as error:
                problems[path] = str(error)
        self.ledger.faults.replace("todo", problems, now)

    def _merge(self, copy: str, now: datetime) -> None:
        key = f"copy-{digest(copy)}"
        if not self.ledger.marks.get(key):
            known = self.ledger.task_history.lines()
            writer = Writer(self.context, None, key, now)
            writer.edit(self._path, lambda text: merge(text, copy, known, now.date()))
            self.ledger.marks.set(key, True)
