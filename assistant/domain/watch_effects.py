"""Effects on watches."""

import re
from datetime import date
from typing import Literal

from assistant.domain.value import Value

SENDER = re.compile(r"[\w.+'=-]*@[\w-]+(?:\.[\w-]+)+")
"""A mail address, or "@example.org" for everyone there."""


class PutWatch(Value):
    kind: Literal["put_watch"] = "put_watch"
    title: str
    ref: str
    """An address that a source knows."""
    condition: str = ""
    minutes: int | None = None
    ping: bool = False
    until: date | None = None
    keep: bool = False


class WatchMet(Value):
    """It names no watch, so a request can speak only for the one that made it."""

    kind: Literal["watch_met"] = "watch_met"
    finding: str
