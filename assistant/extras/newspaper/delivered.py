"""The ledger's record of what has reached the owner. A post is unread until it stands here."""

from collections.abc import Collection
from datetime import date

from assistant.domain.effects.newspaper import DeliverEdition
from assistant.ledger import Ledger

FEEDBIN = "feedbin"
"""Its ids stay only until Feedbin has marked them, so a post marked unread there comes again."""
REMEMBERED_PER_SOURCE = 5000

_LAST_EDITION = "newspaper last"


class Delivered:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def ids(self, source: str) -> list[str]:
        return self._ledger.marks.get(_key(source)) or []

    def next_number(self, day: date) -> int:
        last_day, number = self._ledger.marks.get(_LAST_EDITION) or ("", 0)
        return number + 1 if last_day == str(day) else 1

    def add(self, edition: DeliverEdition) -> None:
        with self._ledger.transaction():
            self._ledger.marks.set(_LAST_EDITION, [str(edition.day), edition.number])
            for source, ids in edition.posts.items():
                known = list(dict.fromkeys([*self.ids(source), *ids]))
                self._ledger.marks.set(_key(source), known[-REMEMBERED_PER_SOURCE:])

    def forget(self, source: str, ids: Collection[str]) -> None:
        with self._ledger.transaction():
            self._ledger.marks.set(_key(source), [id for id in self.ids(source) if id not in ids])


def _key(source: str) -> str:
    return f"newspaper read {source}"
