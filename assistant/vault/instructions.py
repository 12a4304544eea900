"""The owner's standing instructions."""

import re

from assistant.vault.blocks import without_comments
from assistant.vault.inert import inert_words
from assistant.vault.lines import append_lines, split_lines
from assistant.vault.properties import read_properties

INSTRUCTION_BYTES = 8000

_HINT = re.compile(r"^> ?\[!tip\].*(?:\n>.*)*", re.MULTILINE)


def read_instructions(text: str) -> str:
    """Without properties, comments, blank lines and the hint that the note starts with."""
    body = _HINT.sub("", without_comments(read_properties(text)[1]))
    return "\n".join(line.rstrip() for line in body.splitlines() if line.strip(" \t-*"))


def with_instruction(text: str, words: str) -> str:
    line = f"- {inert_words(words)}"
    return text if line in map(str.strip, split_lines(text)) else append_lines(text, [line])
