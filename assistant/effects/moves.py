"""Telling a move from two unrelated changes: one effect adds what an edit takes out."""

import re

from assistant.domain.effect import Effect


def is_moved(old: str, new: str, added: str) -> bool:
    """Whether `added` holds a line that is lost when `old` becomes `new`. It may be reworded."""
    staying, arriving = _words(new), _words(added)
    lost = (_words(line) - staying for line in old.splitlines())
    return any(words and 2 * len(words & arriving) >= len(words) for words in lost)


def added_by(effect: Effect) -> str:
    """All its text, whatever its kind, but for what only says where that goes."""
    values = (v for name, v in vars(effect).items() if name not in ("kind", *effect.verbatim))
    return " ".join(str(value) for value in values if value and value is not True)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.replace("\u200b", "").casefold()))
