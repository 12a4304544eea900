"""The answer to `find:`."""

from pathlib import PurePosixPath

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.finding import Find
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Receipt
from assistant.recall.indexer import found_mark
from assistant.vault.names import wikilink


class FindHandler(Handler[Find]):
    def apply(self, writer: Writer) -> Receipt:
        """Waits for the `Indexer`, since searching here would hold up the loop.

        Only the text is written into the vault, so the snippets stay out of it.
        """
        hits = self.ledger.marks.get(found_mark(writer.key))
        if hits is None:
            raise Unavailable("Searching.")
        if isinstance(hits, str):
            raise AssistantError(hits)
        if not hits:
            return Receipt(text="Nothing found.")
        return Receipt(
            text=f"Found: {' · '.join(wikilink(path) for path, _ in hits)}",
            details=tuple(f"{PurePosixPath(path).stem}: {snippet}" for path, snippet in hits),
            note=hits[0][0],
        )

    def describe(self) -> str:
        return f"Find: {self.effect.query}"
