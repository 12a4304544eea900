"""Taking out of foreign text what nobody can see."""

import re

_NEWLINE = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
# Emoji, flags and several scripts need their joiners and marks of direction.
_INVISIBLE = re.compile(
    r"(\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f)|(?<![^\x00-\x7f])[\u200c-\u200f]++"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    r"\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """With one kind of line break, and without controls and invisible characters."""
    return _INVISIBLE.sub(r"\1", _NEWLINE.sub("\n", text))
