"""Talking to someone at a terminal. Piped output gets the same words, unwrapped and still."""

import shutil
import sys
import textwrap
from contextlib import AbstractContextManager, nullcontext
from typing import TextIO


def tell(text: str, indent: int = 0, stream: TextIO | None = None) -> None:
    """The text may hold a server's words. `indent` is for the lines that wrapping adds."""
    stream = stream or sys.stdout
    for raw in text.split("\n"):
        line = "".join(filter(str.isprintable, raw))
        if stream.isatty():
            line = textwrap.fill(
                line,
                shutil.get_terminal_size().columns,
                subsequent_indent=" " * indent,
                break_long_words=False,  # paths and addresses get copied
                break_on_hyphens=False,
            )
        print(line, file=stream, flush=True)


def spinner(text: str) -> AbstractContextManager[object]:
    """Turns under whatever is printed meanwhile."""
    if not (sys.stdout.isatty() and sys.stderr.isatty()):
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True, soft_wrap=True).status(text)


def waiting(text: str) -> AbstractContextManager[object]:
    """For a step that waits on a server."""
    if not sys.stdout.isatty():
        tell(f"{text}...")
    return spinner(text)
