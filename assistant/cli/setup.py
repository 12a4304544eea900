"""`setup`: the guided way to a model, mail and Telegram."""

from typing import Annotated

import typer

from assistant.cli.showing import printable
from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.domain.errors import AssistantError


def setup(
    part: Annotated[str, typer.Argument(help="Only this part, such as mail.")] = "",
) -> None:
    """Set up a model, mail and Telegram. Each is tested as it goes, and can be skipped."""
    from assistant.setup.guide import guide

    home = Home.locate()
    read_settings(home.config)
    print("Enter takes the answer in [brackets]. A part is saved once it works; Ctrl-C leaves.")
    try:
        guide(home, part.lower(), lambda text: print(printable(text)))
    except (KeyboardInterrupt, EOFError):
        print()
        raise AssistantError(
            "Setup was left early. Only the parts marked Saved were written.",
            fix="Run `assistant setup` to go on.",
        ) from None
    print(f"\nThe settings are in {home.config}.")
    print("Next: `assistant doctor`, then `assistant run`. Restart an assistant that is running.")
