"""The long-running process. `assistant run` turns into it, to shed the command line's libraries."""

import os
import sqlite3
import sys
from datetime import datetime

from assistant import daemon
from assistant.apart import apart
from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.logs import start_logging


def main(now: str = "") -> int:
    try:
        home = Home.locate()
        settings = apart(read_settings, home.config)
        context = Context.open(home, datetime.fromisoformat(now) if now else None, settings)
        start_logging(context)
        daemon.run(context, once=False)
    except AssistantError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    except (OSError, sqlite3.Error) as error:
        print(f"It cannot run: {error}. Check the disk of ASSISTANT_HOME.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    # Not sys.exit: threads may be waiting on a server, and hold nothing that needs saving.
    os._exit(main(*sys.argv[1:]))
