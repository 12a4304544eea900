"""Questions, one line each. They work on piped input too, and raise EOFError when it ends."""

import getpass
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, TypeAdapter, ValidationError

from assistant.domain.wording import storable
from assistant.setup.terminal import tell


def ask(question: str, default: object = None, kind: Any = str) -> Any:
    """Until the answer is a valid `kind`. A default of "" makes the answer optional."""
    shown = f"{question} [{default}]: " if default else f"{question}: "
    while True:
        answer = _line(shown).strip() or default
        if answer == "":
            return None
        try:
            if answer is not None:
                return TypeAdapter(kind).validate_python(answer)
            tell("  This one needs an answer. Ctrl-C leaves setup.")
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            tell(f"  {problem[0].upper()}{problem[1:]}.")


def ask_command(present: Sequence[str] | None) -> list[str]:
    """As its words. No shell will run it, so ~ is expanded here."""
    kind = Annotated[list[str], BeforeValidator(shlex.split)]
    words = ask("The command", shlex.join(present or ()) or None, kind)
    return [f"{Path.home()}{word[1:]}" if word.startswith("~/") else word for word in words]


def confirm(question: str, *, default: bool) -> bool:
    while True:
        answer = _line(f"{question} [{'Y/n' if default else 'y/N'}]: ").strip().lower()
        if answer in ("", "y", "yes", "n", "no"):
            return answer.startswith("y") if answer else default
        tell("  Answer y or n.")


def choose(question: str, options: Mapping[str, str], default: str) -> str:
    """Returns a key of `options`. The answer is its number or the key itself."""
    numbers = {str(number): key for number, key in enumerate(options, 1)}
    for number, key in numbers.items():
        tell(f"  {number}  {options[key]}")
    while True:
        answer = ask(question, str(list(options).index(default) + 1)).lower()
        if (chosen := numbers.get(answer, answer)) in options:
            return str(chosen)
        tell(f"  Answer with a number from 1 to {len(options)}.")


def ask_hidden(question: str) -> str:
    """Exactly what was typed: a password may begin or end with a space."""
    return getpass.getpass(question) if sys.stdin.isatty() else _line(question)


def is_sent() -> bool:
    """False if the owner would rather go on without sending."""
    while (answer := ask("Press Enter when it is sent, or type skip", "")) is not None:
        if answer.lower() in ("s", "skip"):
            return False
    return True


def _line(prompt: str) -> str:
    answer = input(prompt)
    if not sys.stdin.isatty():
        print()
    return storable(answer.removesuffix("\r"))
