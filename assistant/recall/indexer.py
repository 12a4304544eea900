"""The daemon's part in recall: it has the index built and `find:` answered, both in a child."""

import os
import time
from datetime import datetime
from itertools import islice

from assistant.apart import ChildFailed, apart
from assistant.context import Context
from assistant.domain.effects.finding import Find
from assistant.domain.errors import AssistantError, Unavailable
from assistant.duty import Duty
from assistant.recall import errands
from assistant.recall.sources import scan

# Every search catches up by itself. Building ahead only spares it a long wait in a large vault.
_LARGE_VAULT = 300
_BUILD_EVERY_SECONDS = 24 * 3600


def found_mark(effect_key: str) -> str:
    """Holds the hits of a `Find`, or the reason why there are none."""
    return f"found:{effect_key}"


class Indexer(Duty):
    name = "Search index"
    is_slow = True

    def __init__(self, context: Context, *, once: bool) -> None:
        super().__init__(context)
        self._once = once
        self._next_build = 0.0

    def tend(self, now: datetime) -> None:
        self._answer_finds()
        if not self._once and time.monotonic() >= self._next_build:
            self._build()
            self._next_build = time.monotonic() + _BUILD_EVERY_SECONDS

    def _build(self) -> None:
        if next(islice(scan(self.vault.root), _LARGE_VAULT, None), None):
            apart(errands.build, self.context.home, self.settings, os.getpid())

    def _answer_finds(self) -> None:
        """Only those that delivery waits at, so that a search sees the effects before it."""
        for record in self.ledger.requests.in_delivery():
            for row in self.ledger.effects.of(record.id) if record.obstacle else ():
                if row.state == "pending" and isinstance(row.effect, Find):
                    self._answer(found_mark(row.key), row.effect.query)

    def _answer(self, mark: str, question: str) -> None:
        if self.ledger.marks.get(mark) is not None:
            return
        try:
            hits = apart(errands.find, self.context.home, self.settings, question)
        except Unavailable:
            raise  # The request waits, as for room on the disk.
        except (AssistantError, ChildFailed) as error:
            self.ledger.marks.set(mark, f"The search failed: {error}")
        else:
            self.ledger.marks.set(mark, hits)
