"""The proposal to put back what has vanished. No rule or tool offers this."""

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.delivery.vanished.searching import find, kinds_of
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt

_NAMED = 100


class PutBack(Effect):
    """The items themselves are those that the ledger has as `asked`."""

    is_command = True
    is_about_memory = True
    quotes_private_notes = True

    kind: str = "put_back"
    labels: tuple[str, ...]


class PutBackHandler(Handler[PutBack]):
    def apply(self, writer: Writer) -> Receipt:
        """Names and block ids stay as they were, and with them what is known of their origin."""
        asked = self.ledger.items.in_state("asked")
        spared = {*self.ledger.items.taken_back(), *find(self.context, asked)}
        for name, kind in kinds_of(self.context).items():
            if items := [item for item in asked if item.kind == name and item not in spared]:
                kind.put_back(writer, items)
        return Receipt(text=f"Back in the vault: {listed(self.effect.labels)}")

    def describe(self) -> str:
        return f"Put back {listed(self.effect.labels)}"


def listed(labels: tuple[str, ...]) -> str:
    more = f" and {len(labels) - _NAMED:,} more" if len(labels) > _NAMED else ""
    return ", ".join(labels[:_NAMED]) + more
