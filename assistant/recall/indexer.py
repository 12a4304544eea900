"""Keeping the search index up to date."""

from datetime import datetime

from assistant.duty import Duty


class Indexer(Duty):
    name = "Search index"
    is_slow = True

    def tend(self, now: datetime) -> float | None:
        return None
