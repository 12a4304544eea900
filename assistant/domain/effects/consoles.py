"""Looking at tmux panes, and pressing one key in one of them."""

from typing import Literal

from assistant.domain.effects import Chore
from assistant.domain.value import Value

Key = Literal["y", "n", "Enter", "Tab", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]

WATCH_PREFIX, ALL_PANES = "tmux:", "all"
"""A watch's address is the prefix, and then either this word or what names some panes."""


class SurveyConsoles(Chore):
    kind: str = "survey_consoles"


class OfferKey(Chore):
    """A key that a rule read from the owner's words. All that it yields is a proposal."""

    kind: str = "offer_key"
    pane: str
    key: Key


class Target(Value):
    """A pane as it was when a key was proposed. Code read every field from tmux."""

    id: str
    name: str
    tty: str
    pid: int
    """A new server hands out the same ids and ttys again."""
    expected: str
    ending: str
    """The digest of its last lines."""


class PressKey(Chore):
    verbatim = ("target",)

    kind: str = "press_key"
    target: Target
    key: Key
