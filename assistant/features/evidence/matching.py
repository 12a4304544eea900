"""Chooses, among the places in all texts that hold a claim's value, the one that fits it best.

Reading every value of every text would take too long. So only the surroundings of a claim's
anchors are read: the most promising first, and only while one of them could still fit better.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.features.evidence.anchors import (
    Anchors,
    alone,
    anchors_of,
    digit_anchors,
    rough_anchors,
)
from assistant.features.evidence.claims import Claim
from assistant.features.evidence.passages import SMALL_WORDS, Cell, is_german, words_of
from assistant.features.evidence.places import NEARBY, Place, Places, Text
from assistant.features.evidence.quotations import Quoted
from assistant.features.evidence.values import (
    Amount,
    Code,
    Value,
)

_RIVALS = 12
"""How many more leads are followed once a claim has been found."""
# What a place scores for each word of the claim, by where that stands, and for the same unit.
_IN_PASSAGE, _IN_TITLE, _ABOVE, _SAME_UNIT = 2.5, 2, 0.5, 3
_NOUNS = regex(r"(?>[ -][^\W\d_]++){1,3}")
_LONG_NUMBER = regex(r"\d{6,}")


@frozen
class Match:
    source: int
    """The text's place among those that were given."""
    start: int
    end: int
    """The span of the sentence or row."""
    heading: str = ""
    """The first row of a row's table."""


class Index:
    def __init__(self, texts: Iterable[Text]) -> None:
        self._texts = [_Scorer(number, text) for number, text in enumerate(texts)]

    def find(self, claim: Claim) -> Match | None:
        """Among places that fit equally well, the first wins. A range needs both of its ends."""
        fits = []
        for value in claim.values:
            if not (fit := self._best(claim, value) or self._as_code(claim)):
                return None
            fits.append(fit)
        return max(fits, key=lambda fit: fit.score).match

    def _best(self, claim: Claim, value: Value | Quoted) -> "_Fit | None":
        if (plain := digit_anchors(value)) and (fit := self._best_at(plain, claim, value)):
            return fit
        if fit := self._best_at(anchors_of(value), claim, value):
            return fit
        if claim.is_rough and isinstance(value, Amount):
            return self._best_at(rough_anchors(value), claim, replace(value, is_rounded=True))
        return None

    def _best_at(self, anchors: Anchors, claim: Claim, value: Value | Quoted) -> "_Fit | None":
        leads = [lead for text in self._texts for lead in text.leads(anchors, claim, value)]
        best, rivals = None, 0
        for lead in sorted(leads, key=lambda lead: (-lead.promise, -lead.in_line)):
            if best and (best.score >= lead.promise or (rivals := rivals + 1) > _RIVALS):
                break
            for fit in self._texts[lead.source].fits(claim, value, lead):
                best = max(best or fit, fit, key=_Fit.rank)
        return best

    def _as_code(self, claim: Claim) -> "_Fit | None":
        """A long number without separators may be an id that its source prints in groups."""
        is_id = _LONG_NUMBER.fullmatch(claim.spelling) and not claim.counts
        return self._best(claim, Code((claim.spelling,))) if is_id else None


class _Lead(NamedTuple):
    """Where a value may stand. It has not been read yet."""

    promise: float
    """About the best score that it could get."""
    in_line: int
    """How many words of the claim stand in its line. Neighbouring rows promise the same."""
    source: int
    start: int
    end: int


class _Fit(NamedTuple):
    score: float
    match: Match

    def rank(self) -> tuple[float, int, int]:
        return self.score, -self.match.source, -self.match.start


class _Scorer:
    """Scores the places of one text by the words that they share with a claim."""

    def __init__(self, number: int, source: Text) -> None:
        self._number, self._places = number, Places(source)
        self._title, self._is_calculation = words_of(source.title), source.is_calculation

    def leads(self, anchors: Anchors, claim: Claim, value: Value | Quoted) -> Iterator[_Lead]:
        in_title = claim.words & self._title
        for start, end in self._places.spans(anchors, value):
            nearby = self._places.lower[max(0, start - NEARBY) : end + NEARBY]
            words = filter(nearby.__contains__, claim.words)
            shared = [word for word in words if word.isalpha() or alone(word).search(nearby)]
            at = min(start, NEARBY)
            line = nearby[:at].rpartition("\n")[2] + nearby[at:].partition("\n")[0]
            promise = (
                _IN_PASSAGE * len(shared)
                + _IN_TITLE * len(in_title.difference(shared))
                + _SAME_UNIT
            )
            yield _Lead(promise, sum(map(line.__contains__, shared)), self._number, start, end)

    def fits(self, claim: Claim, value: Value | Quoted, lead: _Lead) -> Iterator[_Fit]:
        for place in self._places.at(claim, value, lead.start, lead.end):
            start, end = self._places.layout.passage(
                place.start, place.end, is_row=bool(place.cell)
            )
            cell = place.cell or Cell(0, 0, "", "")
            words = words_of(f"{self._places.text[start:end]} {cell.column}")
            if not self._is_chance(claim, value, place, words):
                above = words_of(self._places.text[max(0, start - NEARBY) : start])
                score = (
                    _IN_PASSAGE * len(claim.words & words)
                    + _IN_TITLE * len(claim.words & (self._title - words))
                    + _ABOVE * len(claim.words & above)
                    + _SAME_UNIT * place.is_exact
                )
                yield _Fit(score, Match(self._number, start, end, cell.heading))

    def _is_chance(
        self, claim: Claim, value: Value | Quoted, place: Place, words: set[str]
    ) -> bool:
        """Small whole numbers are everywhere, and so are numbers near a rounded one.

        They need a word or two other numbers in common, unless a small one has the same unit.
        """
        if not isinstance(value, Amount) or self._is_calculation:
            return False
        shared = claim.words & words
        has_word = any(map(str.isalpha, shared))
        if value.is_rounded:
            is_about_it = has_word or claim.words & self._title
            return not (place.is_exact and (is_about_it or claim.is_german != self._is_german))
        if (value.unit and place.is_exact) or value.readings[0] not in range(100):
            return False
        nouns = _NOUNS.match(self._places.lower, place.end)
        following = re.split("[ -]", nouns[0][1:]) if nouns else []
        theirs = words_of(" ".join(takewhile(lambda word: word not in SMALL_WORDS, following)))
        if theirs and claim.counts in words - theirs:
            return True  # The sentence counts those things with another number.
        is_shared = (
            has_word
            or len(shared - {str(value.readings[0])}) > 1
            or (claim.before and self._places.lower.endswith(f"{claim.before} ", 0, place.start))
            or (claim.after and self._places.lower.startswith(claim.after, place.end))
        )
        is_converted = value.unit and not self._places.text[place.start : place.end][-1].isdecimal()
        return not (is_shared or is_converted or claim.is_german != self._is_german)

    @cached_property
    def _is_german(self) -> bool:
        return is_german(self._places.text[:5000])
