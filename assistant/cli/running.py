"""`run`: the daemon, for good or for one pass."""

import logging
import os
import sys
from datetime import datetime
from typing import Annotated

import typer

from assistant.config.home import Home
from assistant.context import Context
from assistant.domain.errors import UsageError
from assistant.logs import start_logging


def run(
    once: Annotated[
        bool, typer.Option("--once", help="Take what is waiting, finish it and exit.")
    ] = False,
    now: Annotated[
        str, typer.Option(help="Set the clock, in your zone: 2027-01-11T08:00.", show_default=False)
    ] = "",
) -> None:
    """Run the assistant."""
    try:
        set_to = datetime.fromisoformat(now) if now else None
    except ValueError:
        raise UsageError(f"--now {now} is not a time.", fix="Write 2027-01-11T08:00.") from None
    if not once:
        # With one arena, the daemon's threads do not each keep a heap of their own.
        # With a fixed threshold, the memory that a large mail took goes back to the system.
        environment = {"MALLOC_ARENA_MAX": "1", "MALLOC_TRIM_THRESHOLD_": "131072", **os.environ}
        os.execve(sys.executable, [sys.executable, "-P", "-m", "assistant.serve", now], environment)

    from assistant import daemon

    context = Context.open(Home.locate(), set_to)
    start_logging(context, logging.WARNING)
    daemon.run(context, once=True)
