"""Searching, as a request."""

from pathlib import PurePosixPath

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Receipt
from assistant.vault.names import wikilink


class Find(Effect):
    """Only a rule makes this: its results include private notes."""

    is_command = True
    quotes_private_notes = True

    kind: str = "find"
    query: str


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


def found_mark(effect_key: str) -> str:
    """Holds the hits of a `Find`, or the reason why there are none."""
    return f"found:{effect_key}"
