"""The commands. They parse, call and print."""

import sqlite3
import sys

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
from assistant.domain.errors import AssistantError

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


def main() -> None:
    try:
        app(prog_name="assistant")
    except AssistantError as error:
        say(error, aside=True)
        sys.exit(error.exit_code)
    except (OSError, sqlite3.Error) as error:
        sys.exit(f"That failed: {error}. Check the disk and the permissions of ASSISTANT_HOME.")
