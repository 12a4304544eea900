"""The word lists of the owner's languages, merged into one look-up table on first use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from assistant.dates import english, german, holidays
from assistant.dates.lexicon import DAY, MINUTE, MONTH, WEEK, YEAR, Meaning, plain

Tags = dict[str, Any]
"""Everything that a word can be, with its value as each: "second" is an ordinal, 2."""

_LANGUAGES = {"en": english.meanings, "de": german.meanings}
_FOLDED = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "'": "", "’": "", "‘": "", "ʼ": ""})
_UNIT_TAGS = {
    MINUTE: "minutes",
    DAY: "day_unit",
    WEEK: "week_unit",
    MONTH: "month_unit",
    YEAR: "year_unit",
}


@dataclass(frozen=True)
class Vocabulary:
    tags: dict[str, Tags]
    longest: dict[str, int]
    """For a word that begins entries of several words, the most that one of them has."""


def fold(word: str) -> str:
    return word.casefold().translate(_FOLDED)


@cache
def vocabulary(languages: tuple[str, ...]) -> Vocabulary:
    known = Vocabulary({",": {"comma": True}}, {})
    for tag, value, spellings in _meanings(languages):
        tags = _implied(tag, value)  # shared by its spellings, of which there are thousands
        for spelling in map(str.strip, fold(spellings).split(",")):
            known.tags[spelling] = known.tags[spelling] | tags if spelling in known.tags else tags
            first, *others = spelling.split()
            if others:
                known.longest[first] = max(known.longest.get(first, 0), 1 + len(others))
    return known


def number_tags(value: int) -> Tags:
    """What a number can be, going by its size."""
    ranges = {"hour": (0, 24), "day_number": (1, 31), "month_number": (1, 12), "count": (1, 999)}
    return {tag: value for tag, (low, high) in ranges.items() if low <= value <= high}


def _implied(tag: str, value: Any) -> Tags:
    if tag == "number":
        minute = {"minute": value, "spelled_minute": value} if value >= 10 else {}
        return number_tags(value) | minute | {"spelled": value}
    if tag == "unit" and value in _UNIT_TAGS:
        return {tag: value, _UNIT_TAGS[value]: value}
    return {tag: value}


def _meanings(languages: tuple[str, ...]) -> Iterator[Meaning]:
    yield from plain(dot=".", slash="/, \\", dash="-, –, —", to="-, –, —", colon=":", at="@")
    yield from plain(and_="&, +", open="(", close=")", label="#, §, $, €, £")
    yield "zone", "UTC", "utc"
    for language in languages:
        if language in _LANGUAGES:
            yield from _LANGUAGES[language]()
            yield from holidays.meanings(language)
