"""The long-running process. `assistant run` turns into it, to shed the command line's libraries."""

import gc
import os
import sqlite3
import sys
from contextlib import suppress
from datetime import datetime
from typing import NoReturn

from assistant.base.lazy_imports import make_imports_lazy

if __name__ == "__main__":
    # shutil, httpcore and msgspec import these where they can, and the daemon never uses them.
    # None fails the import, as on a machine that lacks them.
    for unused in ("bz2", "lzma", "anyio", "typing_extensions"):
        sys.modules.setdefault(unused, None)  # type: ignore[arg-type]
    # These import, among other things, readers of zip files and of package metadata.
    make_imports_lazy(
        packages=["imapclient", "msgspec"],
        modules=[r"importlib\.resources\.readers", r"httpx\._url(s|parse)", r"msgspec\.json"],
    )

from assistant import daemon
from assistant.base.errors import AssistantError
from assistant.base.home import Home
from assistant.base.subprocesses import run_in_subprocess
from assistant.core.config import read_settings


def main(now: str = "") -> int:
    try:
        home = Home.locate()
        with suppress(FileNotFoundError), home.lock("restore", wait=True):
            pass  # This waits for a restore to end. There may be no home yet.
        settings = run_in_subprocess(read_settings, home.config)
        set_to = datetime.fromisoformat(now) if now else None
        gc.freeze()  # A collection then need not visit all that the imports have made.
        daemon.open_and_run(home, settings, set_to, _start_anew)
    except AssistantError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    except (OSError, sqlite3.Error) as error:
        print(f"It cannot run: {error}. Check the disk of ASSISTANT_HOME.", file=sys.stderr)
        return 1
    return 0


def _start_anew() -> NoReturn:
    os.execv(sys.executable, sys.orig_argv)


if __name__ == "__main__":
    # It exits at once: threads may be waiting on a server, and hold nothing that needs saving.
    os._exit(main(*sys.argv[1:]))
