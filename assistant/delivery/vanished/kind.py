"""What each kind of item has to say about itself."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable
from datetime import datetime

from assistant.applying.writer import Writer
from assistant.context import Context
from assistant.ledger.items import Item


class Kind(ABC):
    name: str
    """Its key in `[paths]`."""
    is_open_work = True
    """Without this, it is only put back together with other items."""

    def __init__(self, context: Context) -> None:
        self.context, self.ledger, self.vault = context, context.ledger, context.vault
        self.place: str = getattr(context.settings.paths, self.name)

    @abstractmethod
    def look(self, known: dict[str, Item], after: int | None, now: datetime) -> dict[str, Item]:
        """All that is to be remembered from now on, with what has just gone as `missing`.

        `after` is the last write in the journal that `known` reflects. None: the first look.
        """

    @abstractmethod
    def label(self, item: Item, now: datetime) -> str | None:
        """As plain text. None if it is finished or past, so that nobody misses it."""

    @abstractmethod
    def marks(self, item: Item) -> set[Hashable]:
        """A note that has any of these holds the item."""

    @abstractmethod
    def marks_in(self, path: str, text: str) -> Iterable[Hashable]:
        """Of any note in the vault."""

    @abstractmethod
    def put_back(self, writer: Writer, items: list[Item]) -> None: ...

    def moved(self, item: Item, path: str, text: str) -> Item | None:
        """The item as it is now, if it is still to be looked after in that note.

        It is `told` if it no longer does its work from there.
        """
        return None


def as_missing(items: Iterable[Item]) -> dict[str, Item]:
    """One that has been judged already stays as it is."""
    return {i.key: i._replace(state="missing") if i.state == "present" else i for i in items}
