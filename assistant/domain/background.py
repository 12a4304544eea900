"""Requests that no one is waiting for: the runs of routines, watches and reviews, pulls, and the
question about items that have vanished from the vault.
"""

import re

BACKGROUND = ("routine", "watch", "review", "history", "vault")
ROUTINE, WATCH, REVIEW, HISTORY, VAULT = BACKGROUND
"""Their channels."""

_BY_MAIL = re.compile(
    r"\b(?:(?:mail|email|send) me|by (?:e-?)?mail|(?:schicke?|sende|maile?) mir|per (?:e-)?mail)\b",
    re.IGNORECASE,
)


def is_mailed(channel: str, words: str) -> bool:
    """Whether a routine's words ask for its result by mail, instead of in the next digest."""
    return channel == ROUTINE and _BY_MAIL.search(words) is not None
