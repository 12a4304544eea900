"""How commands print. For prose that is wrapped to the terminal, see `setup.terminal.tell`."""

import json
import re
import sys
from typing import Annotated

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(*lines: object, aside: bool = False) -> None:
    """Drops control characters, so that a stranger's words cannot steer the terminal.

    An `aside` goes to standard error, out of the way of a script that reads the result.
    """
    print(_CONTROL.sub("", "\n".join(map(str, lines))), file=sys.stderr if aside else sys.stdout)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2, default=str), flush=True)
