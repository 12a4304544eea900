"""Searching, as a request."""

from assistant.domain.effects import Effect


class Find(Effect):
    """Only a rule makes this: its results include private notes."""

    kind: str = "find"
    query: str
