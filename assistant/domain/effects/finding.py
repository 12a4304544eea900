"""Searching, as a request."""

from assistant.domain.effects import Effect


class Find(Effect):
    """Only a rule makes this: its results include private notes."""

    is_command = True
    quotes_private_notes = True

    kind: str = "find"
    query: str
