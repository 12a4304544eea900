"""What the daemon runs of this package."""

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> list[Duty]:
    return []
