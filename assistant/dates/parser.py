"""Finds every way in which the tokens from some position on match the grammar."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from assistant.dates.grammar import GRAMMAR
from assistant.dates.lexicon import Parts
from assistant.dates.tokens import Token

Match = tuple[Any, int]
"""A tag's value or a rule's slots, and the position after them."""


class Span(NamedTuple):
    start: int
    end: int
    readings: list[Parts]


class _Item(NamedTuple):
    slot: str
    symbols: tuple[str, ...]
    optional: bool
    forbidden: bool


class Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._known: dict[tuple[str, int], list[Match]] = {}

    def spans(self, start: int) -> list[Span]:
        """The date phrases that begin at this token, longest first."""
        readings: dict[int, list[Parts]] = {}
        for parts, end in self._matches("when", start):
            readings.setdefault(end, []).append(parts)
        return [Span(start, end, readings[end]) for end in sorted(readings, reverse=True)]

    def _matches(self, symbol: str, position: int) -> list[Match]:
        if position >= len(self._tokens):
            return []
        tags = self._tokens[position].tags
        if symbol not in GRAMMAR:
            return [(tags[symbol], position + 1)] if symbol in tags else []
        if (symbol, position) not in self._known:
            found: list[Match] = []
            for items, openers in _patterns(symbol):
                if not openers.isdisjoint(tags):
                    found += [match for match in self._row(items, position) if match not in found]
            self._known[symbol, position] = found
        return self._known[symbol, position]

    def _row(self, items: tuple[_Item, ...], position: int) -> list[Match]:
        matches: list[Match] = [({}, position)]
        for item in items:
            matches = [longer for match in matches for longer in self._extend(match, item)]
            if not matches:
                break
        return matches

    def _extend(self, match: Match, item: _Item) -> Iterator[Match]:
        parts, position = match
        if item.forbidden:
            if not any(self._matches(symbol, position) for symbol in item.symbols):
                yield match
            return
        for symbol in item.symbols:
            for value, end in self._matches(symbol, position):
                new = {item.slot: value} if item.slot else value if isinstance(value, dict) else {}
                if parts.keys().isdisjoint(new):
                    yield parts | new, end
        if item.optional:
            yield match


@cache
def _patterns(rule: str) -> list[tuple[tuple[_Item, ...], frozenset[str]]]:
    """Each pattern with the tags that can open it, so that most are never tried."""
    rows = [tuple(map(_item, pattern.split())) for pattern in GRAMMAR[rule]]
    return [(items, frozenset(_openers(items))) for items in rows]


def _item(text: str) -> _Item:
    slot, _, symbols = text.strip("@!?").rpartition("=")
    slot = symbols if text[0] == "@" else slot
    return _Item(slot, tuple(symbols.split("|")), text[-1] == "?", text[0] == "!")


def _openers(items: tuple[_Item, ...]) -> Iterator[str]:
    for item in items:
        for symbol in item.symbols:
            if symbol in GRAMMAR:
                yield from (tag for _, openers in _patterns(symbol) for tag in openers)
            else:
                yield symbol
        if not item.optional:
            return
