"""The many ways in which people start a list item."""

import re
from typing import NamedTuple

from assistant.vault.lines import trim

# In "3. Mai Zahnarzt" the number is a day, not a bullet.
_GERMAN_MONTH = (
    r"(?:jan(?:uar)?|jänner|feb(?:ruar)?|märz|apr(?:il)?|mai|ju[nl]i?|aug(?:ust)?"
    r"|sept?(?:ember)?|okt(?:ober)?|nov(?:ember)?|dez(?:ember)?)\b"
)
_MARKERS = re.compile(
    rf"""
    (?: (?: [-*+–—](?:\s++|$) | [-–](?=[^\W\d_]|\[) | [•◦▪▫‣·●○■⁃]\s*+ )+
      | \d{{1,3}}(?:\)|\.(?!\s+{_GERMAN_MONTH}))(?:\s++|$) )?
    (?: \[(?P<box>[^\]\d]?)\](?:\s++|$) | \[(?P<tight>[ x])\](?![(\[])
      | (?P<sign>[☐□▢◻⬜☑☒✓✔✅])\ufe0f?\s*+ )?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TICKS = ("x", "X", "-", "☑", "☒", "✓", "✔", "✅")
_STRUCK_OUT = re.compile(r"~~[^~]++~~")


class ListLine(NamedTuple):
    words: str
    listed: bool
    """It has a bullet, a number or a box."""
    ticked: bool
    """Done, cancelled or struck out."""


def read_jotting(line: str) -> ListLine:
    line = trim(line)
    found = _MARKERS.match(line)
    if not found or not found[0]:
        return ListLine(line, False, bool(_STRUCK_OUT.fullmatch(line)))
    words, mark = trim(line[found.end() :]), found["box"] or found["tight"] or found["sign"]
    return ListLine(words, True, mark in _TICKS or bool(_STRUCK_OUT.fullmatch(words)))


def is_callout(line: str) -> bool:
    return line.startswith(">") and line.lstrip("> \t").startswith("[!")


def is_decoration(words: str) -> bool:
    """Empty, or a hand-drawn rule such as "--", "=====" or a table's "|--|--|"."""
    return not words.strip("-–—=_*`~%|: ")
