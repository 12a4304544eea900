"""Requests that no one is waiting for: the runs of routines, watches and reviews, and pulls."""

import re

ROUTINE, WATCH, REVIEW, HISTORY = BACKGROUND = ("routine", "watch", "review", "history")
"""Their channels."""

_BY_MAIL = re.compile(
    r"\b(?:(?:mail|email|send) me|by (?:e-?)?mail|(?:schicke?|sende|maile?) mir|per (?:e-)?mail)\b",
    re.IGNORECASE,
)


def is_mailed(channel: str, words: str) -> bool:
    """Whether a routine's words ask for its result by mail, instead of in the next digest."""
    return channel == ROUTINE and _BY_MAIL.search(words) is not None
