"""The owner's standing instructions."""

import re

from assistant.vault.properties import read_properties

INSTRUCTION_BYTES = 8000

_COMMENT = re.compile(r"%%.*?%%|<!--.*?-->", re.DOTALL)
_HINT = re.compile(r"^> ?\[!tip\].*(?:\n>.*)*", re.MULTILINE)


def read_instructions(text: str) -> str:
    """Without properties, comments, blank lines and the hint that the note starts with."""
    body = _HINT.sub("", _COMMENT.sub("", read_properties(text)[1]))
    return "\n".join(line.rstrip() for line in body.splitlines() if line.strip(" \t-*"))
