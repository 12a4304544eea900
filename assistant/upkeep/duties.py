"""What the daemon runs of this package."""

from collections.abc import Iterator

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    yield from ()
