"""`setup`: the guided way to a model, mail and Telegram."""

from typing import Annotated

import typer

from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.domain.errors import AssistantError
from assistant.setup.terminal import tell


def setup(
    part: Annotated[
        str, typer.Argument(help="Only one of: sync, model, mail, telegram, feed, slack.")
    ] = "",
) -> None:
    """Set up a model, mail, Telegram and the feed. Each is tested, and can be skipped."""
    from assistant.setup.guide import guide

    home = Home.locate()
    read_settings(home.config)
    tell("Enter takes the answer in [brackets]. A part is saved once it works; Ctrl-C leaves.")
    try:
        guide(home, part.lower())
    except (KeyboardInterrupt, EOFError):
        print()
        raise AssistantError(
            "Setup was left early. Only the parts marked Saved were written.",
            fix="Run `assistant setup` to go on.",
        ) from None
    tell(f"\nThe settings are in {home.config}.")
    tell("Next: `assistant doctor`, then `assistant run` or `assistant service install`.")
    tell("An assistant that is running needs a restart.")
