"""The shape of a language's word list, and helpers for writing one."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

Parts = dict[str, Any]
"""What a phrase says, slot by slot. The grammar names the slots."""

Meaning = tuple[str, Any, str]
"""A tag, its value, and the spellings that have it, separated by commas."""


class Unit(NamedTuple):
    name: Literal["minute", "day", "week", "month", "year"]
    size: int = 1


MINUTE, HOUR = Unit("minute"), Unit("minute", 60)
DAY, WEEK, FORTNIGHT = Unit("day"), Unit("week"), Unit("week", 2)
MONTH, QUARTER, YEAR = Unit("month"), Unit("month", 3), Unit("year")

LAST = -1
WORKDAYS = (0, 1, 2, 3, 4)


def plain(**spellings: str) -> Iterator[Meaning]:
    """Tags without a value. A final underscore lets a tag be a Python keyword."""
    return ((tag.rstrip("_"), True, words) for tag, words in spellings.items())


def valued(tag: str, spellings: dict[Any, str]) -> Iterator[Meaning]:
    return ((tag, value, words) for value, words in spellings.items())


def counted(tag: str, spellings: Iterable[str], start: int) -> Iterator[Meaning]:
    return ((tag, value, words) for value, words in enumerate(spellings, start))


def idiom(spellings: str, **parts: Any) -> Meaning:
    """Words that fill several slots at once."""
    return ("idiom", parts, spellings)
