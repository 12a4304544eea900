"""Telling the addresses that a tool found from those that the model put into it."""

import re
from urllib.parse import unquote

_HOST = re.compile(r"(?<![\w-])[\w-]++(?:\.[\w-]++)++")


def without_echoes(result: str, arguments: object) -> str:
    """Drops each word that holds a host named in the arguments, whatever was built around it."""
    hosts = set(_HOST.findall(_plain(_words(arguments))))
    return " ".join(word for word in result.split() if not any(h in _plain(word) for h in hosts))


def _words(value: object) -> str:
    if isinstance(value, dict):
        value = list(value.items())
    return " ".join(map(_words, value)) if isinstance(value, list | tuple) else str(value)


def _plain(text: str) -> str:
    return unquote(text).casefold()
