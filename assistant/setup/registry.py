"""The parts of `setup`, in the order in which they are offered."""

import shutil
from collections.abc import Callable
from typing import Protocol

from assistant.setup import feed, mailbox, model, slack, sync, telegram
from assistant.setup.draft import Draft


class Part(Protocol):
    """A module. `set_up` asks, fills in the draft and tries the result for real.

    If it raises an `AssistantError`, it may be called again with the same draft.
    """

    PURPOSE: str

    @property
    def present(self) -> Callable[[Draft], str]:
        """What is set up already, in a few words. Empty if nothing is."""

    @property
    def set_up(self) -> Callable[[Draft], None]: ...


PARTS: dict[str, Part] = {
    "sync": sync,
    "model": model,
    "mail": mailbox,
    "telegram": telegram,
    "feed": feed,
    "slack": slack,
}


def offered() -> list[str]:
    """Unless it is asked for by name, sync is offered only where its client is installed."""
    return [name for name in PARTS if name != "sync" or shutil.which(sync.PROGRAM)]
