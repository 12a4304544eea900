"""The owner's words as arguments. They may begin with a dash, as a bullet or "-18 °C" does."""

import re

import typer

_FLAG = re.compile(r"--[a-z][a-z-]*(=\S*)?")


def refuse_flags(words: list[str]) -> list[str]:
    """A mistyped flag must not become part of the words beside it."""
    flag = next(filter(_FLAG.fullmatch, words), None)
    if flag and len(words) > 1:
        raise typer.BadParameter(
            f"There is no option {flag}. If it is one of your words, put them all in quotes."
        )
    return words
