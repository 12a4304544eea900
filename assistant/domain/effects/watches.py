"""Effects on watches."""

import re
from datetime import date

from assistant.domain.effects import Effect

SENDER = re.compile(r"[\w.+'=-]*@[\w-]+(?:\.[\w-]+)+")
"""A mail address, or "@example.org" for everyone there."""


class PutWatch(Effect):
    is_owners_alone = True
    verbatim = ("ref",)

    kind: str = "put_watch"
    title: str
    ref: str
    """An address that a source knows."""
    condition: str = ""
    minutes: int | None = None
    ping: bool = False
    until: date | None = None
    keep: bool = False


class WatchMet(Effect):
    """It names no watch, so a request can speak only for the one that made it."""

    kind: str = "watch_met"
    finding: str
