"""What a channel hands to the ledger."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from assistant.domain.value import Value

MAX_REQUEST_CHARACTERS = 100_000
PASTED_MAIL = "Pasted mail"
"""The name of that kind of `Matter`."""

# A digit in second place keeps ids apart from words, so "k7mq: cheaper" is never a label.
ID_PATTERN = r"[a-z][2-9][a-z2-9]{2,6}"


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    WAITING = "waiting"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SUPERSEDED = "superseded"


class Matter(Value):
    """Something that came with a request but is not the owner's order. It is foreign.

    It holds `text`, or the absolute path of a `file`, or neither: then it is only named.
    """

    name: str
    media_type: str = "text/plain"
    text: str = ""
    file: str | None = None
    own: bool = False
    """The owner attached it, and did not forward it. A recording may then become their words."""


class Request(Value):
    channel: str
    key: str
    """Unique within the channel. A key that the ledger already holds adds nothing."""
    text: str
    """The owner's own words, without quoted or forwarded matter."""
    written: datetime
    """The moment that "tomorrow" counts from."""
    or_written: datetime | None = None
    """Where that is not known: it lies somewhere between `written` and this."""
    subject: str = ""
    matter: tuple[Matter, ...] = ()
    parent: str | None = None
    """The id of the request that this one follows up."""
    reply_to: dict[str, Any] | None = None
    """Where the channel sends the answer. None: the answer stands in the vault only."""
