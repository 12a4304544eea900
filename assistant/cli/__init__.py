"""The commands. They parse, call and print."""

import sqlite3
import sys
from contextlib import suppress

import typer

from assistant.cli import (
    attention,
    backups,
    cost,
    doctor,
    evaluating,
    feed,
    history,
    newspaper,
    requests,
    running,
    search,
    service,
    setup,
    starting,
)
from assistant.cli.printing import say
from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.domain.errors import AssistantError
from assistant.vault.private_moves import look_if_first

app = typer.Typer(
    help="Requests from an Obsidian inbox or a mailbox in; reports, to-dos and calendars out.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    starting.init,
    setup.setup,
    doctor.doctor,
    running.run,
    requests.ask,
    requests.status,
    requests.show,
    search.search,
    feed.feed,
    cost.cost,
    attention.attention,
    requests.cancel,
    requests.retry,
    requests.undo,
    requests.approve,
    requests.reject,
    newspaper.newspaper,
    evaluating.eval,
    backups.backup,
    backups.restore,
    history.history,
):
    takes_words = command in (requests.ask, search.search)  # see words.py
    app.command(context_settings={"ignore_unknown_options": takes_words})(command)
app.add_typer(service.app, name="service")


@app.callback()
def _before_any_command() -> None:
    with suppress(
        AssistantError, OSError
    ):  # The command says what is wrong, if that is in its way.
        home = Home.locate()
        look_if_first(read_settings(home.config), home)


def main() -> None:
    try:
        app(prog_name="assistant")
    except AssistantError as error:
        say(error, aside=True)
        sys.exit(error.exit_code)
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"That failed: {error}. Check the disk and the permissions of ASSISTANT_HOME.")
