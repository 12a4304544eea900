"""Phrases that a mail program broke into lines, as Gmail and Outlook do without a mark."""

from itertools import pairwise

from assistant.capture import capture
from assistant.dates.values import Locale

# Programs wrap at a width between these.
_NARROWEST, _WIDEST = 70, 78


def rejoined(words: str, locale: Locale) -> str:
    """The words as they were typed, if a rule understands them only so. Otherwise as they came."""
    lines = words.split("\n")
    joined = lines[:1]
    for above, line in pairwise(lines):
        if _continues(above, line) and capture(line, locale) is None:
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    if joined == lines or isinstance(capture(words, locale), tuple):
        return words
    typed = "\n".join(joined)
    return typed if isinstance(capture(typed, locale), tuple) else words


def _continues(above: str, line: str) -> bool:
    """Whether the line's first word had no room above, in the middle of a sentence."""
    if not line[:1].strip() or line.startswith(("- ", "* ", "• ")) or line.endswith("?"):
        return False
    is_full = len(above) <= _WIDEST and len(f"{above} {line.split()[0]}") > _NARROWEST
    return bool(above) and is_full and not above.endswith((".", "!", "?"))
