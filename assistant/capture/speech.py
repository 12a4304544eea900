"""Phrases as they are spoken: several in one breath, and with no colon to be heard."""

import re

from assistant.capture.jots import is_jot
from assistant.capture.labels import with_colon
from assistant.capture.outline import MAX_ENTRIES
from assistant.capture.phrases import capture, follow_up
from assistant.capture.rule import Unclear
from assistant.capture.todos import jotted_todos
from assistant.dates.values import Locale
from assistant.domain.effect import Effect

# "Remember, …" is a memory and "remember to …" is not, so this needs its pause.
_REMEMBER = re.compile(r"^(remember|merke? dir)[,.;] ", re.IGNORECASE)
_SHORTENED = "".join(
    rf"(?<!\b{word}\.)" for word in ("dr", "mr", "mrs", "ms", "st", "prof", "nr", "ca", "bzw")
)
_REMIND = "(?:please |bitte )?(?:remind me|erinnere? mich)"
_BREAK = re.compile(
    # Neither "6 p.m. Friday" nor "3. Mai" ends a sentence.
    rf"(?:(?<=[^\W\d]{{2}}\.){_SHORTENED}|(?<=[!?])) (?=(?-i:[A-ZÄÖÜ]))"
    rf"|,? (?:and|und) (?:also |then |dann )?(?={_REMIND})"
    rf"|(?<!please)(?<!bitte)[,.] (?={_REMIND})|\n+",
    re.IGNORECASE,
)
_JOINING = re.compile(r"^(?:(?:okay|ok|oh|and|also|then|und|dann)(?:,? |[.!]?$))+", re.IGNORECASE)

_TITLE = re.compile(
    r"(?:(?:a|an|my|the|new|quick|voice|audio|memo|note|message|recording|see|attached|here|is"
    r"|from|me|neue?|siehe|anhang|anbei|sprach(?:memo|notiz|nachricht)|aufnahme|notiz)\b|[\W\d_])*+",
    re.IGNORECASE,
)


def capture_speech(
    words: str, locale: Locale, *, with_jots: bool
) -> tuple[Effect, ...] | Unclear | None:
    """Like `capture`. `with_jots` takes a plain note among the phrases as a to-do."""
    clauses = _clauses(words)
    if len(clauses) > MAX_ENTRIES:
        return None
    readings = [capture(clause, locale) for clause in clauses]
    if not any(readings):
        return None
    effects: list[Effect] = []
    for clause, reading in zip(clauses, readings, strict=True):
        if isinstance(reading, tuple):
            effects += reading
        elif reading is None and with_jots and is_jot(clause):
            effects += jotted_todos(clause, locale)
        else:
            return reading
    return tuple(effects)


def leads_in(words: str, locale: Locale) -> bool:
    """Whether typed words, such as "todo:" or "k7mq:", wait for a recording to finish them."""
    finished = f"{words} something"
    return words.endswith(":") and bool(capture(finished, locale) or follow_up(finished))


def is_mere_title(words: str) -> bool:
    """Whether words, such as "New Recording 3", say no more than that there is a recording."""
    return _TITLE.fullmatch(words) is not None


def _clauses(words: str) -> list[str]:
    pieces = (_JOINING.sub("", piece.strip()) for piece in _BREAK.split(_with_colon(words.strip())))
    return [_with_colon(piece) for piece in pieces if piece]


def _with_colon(words: str) -> str:
    return with_colon(_REMEMBER.sub(r"\1: ", words))
