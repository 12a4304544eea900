"""What a phrase is made of, and what it yields when in doubt."""

import re
from collections.abc import Callable

from assistant.base.frozen import frozen
from assistant.dates.values import DayChoices, Locale
from assistant.domain.effect import Effect
from assistant.domain.request import ID_PATTERN

ANY = ""
ID = rf"`?((?a:{ID_PATTERN}))`?"

PLEASE = r"(?:(?:can|could|would) you )?(?:(?:please|pls|bitte),? )?"
END = r"(?:,? (?:please|bitte|thanks|danke))?[ .!]{0,4}"
ASKED = rf" ?\??{END}\??"
"""How a question ends. Its mark may be missing."""
WHAT_IS = r"what(?:['’‘`´]?s| is)"

Rule = Callable[[str, tuple[str, ...], Locale], Effect | None]
"""Takes what the pattern's group matched and the nested lines. Raises Doubt rather than guess."""

Phrase = tuple[str, str, Rule]
"""A language or ANY, a pattern that must match the whole line, and its rule."""


@frozen
class ListPhrase:
    """A heading, such as "todos:", whose rule reads the whole list that follows it."""

    heading: str
    """A pattern for the start of the first line."""
    rule: Callable[[list[str], list[str], Locale], tuple[Effect, ...] | None]
    """Takes the rest of that line, as lines, and the lines below."""


@frozen
class Unclear:
    """The words are one of our phrases, but answering them would take a guess."""

    reason: str
    """For the owner: the cause and the fix."""
    days: DayChoices | None = None
    """If the reason is a question that a day answers: as in `WhichDay`."""


Ruling = tuple[Effect, ...] | Unclear | None
"""The effects if rules understood all of the words, and None if the words are no phrase."""


def alone(read: Callable[[str, Locale], Effect | None]) -> Rule:
    """For a phrase that takes no nested lines. With any, it is left to a model."""
    return lambda words, details, locale: None if details else read(words, locale)


def just(effect: Effect) -> Rule:
    """For a phrase that always means the same."""
    return alone(lambda _words, _locale: effect)


def follow_up(words: str) -> tuple[str, str] | None:
    """The id and the rest of "k7mq: cheaper". Whether such a request exists is not checked."""
    found = re.match(rf"{ID}\s?:(.+)", words.strip(), re.IGNORECASE | re.DOTALL)
    return (found[1].lower(), found[2].strip()) if found else None
