"""Ordering the index's candidates.

BM25 alone counts every form of a word as a word of its own, and gives no weight at all to a word
that half of a small vault holds. So it only picks the candidates.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from assistant.recall.index import Document, Index, Kind

_CANDIDATES = 60
_COMMON = 2000
"""A word in more documents than this picks no candidates, if a rarer one can."""
_TITLE_WEIGHT = 1.0
_USUAL_LENGTH = 1200
_KIND_WEIGHTS: dict[Kind, float] = {"note": 1, "aside": 1, "result": 0.7, "request": 0.4}


@dataclass(frozen=True)
class Term:
    stem: str
    forms: dict[str, float]
    """The stem and its relatives, each with how much it counts."""
    documents: int
    rarity: float

    def strength(self, document: Document) -> float:
        """The second best form counts too, for the two halves of a compound."""
        each = (weight * _presence(form, document) for form, weight in self.forms.items())
        best, second, *_ = [*sorted(each, reverse=True), 0.0]
        return best + second / 3


def weigh(index: Index, stems: Sequence[str]) -> list[Term]:
    """Only the terms that some document holds."""
    size, found = index.size(), []
    for stem in stems:
        forms = {form: _likeness(stem, form) for form in index.relatives(stem)} | {stem: 1.0}
        if count := index.count(forms):
            # Relatives must not make a rare word look common.
            holders = index.count([stem]) or count if len(forms) > 1 else count
            found.append(Term(stem, forms, count, math.log(1 + size / holders)))
    return found


def rank(index: Index, terms: list[Term], kinds: Sequence[Kind], wanted: int) -> list[Document]:
    if not terms:
        return []
    rare = [term for term in terms if term.documents <= _COMMON]
    picking = rare or [min(terms, key=lambda term: term.documents)]
    forms = dict.fromkeys(form for term in picking for form in term.forms)
    return best_first(terms, index.candidates(forms, kinds, _CANDIDATES + wanted))


def best_first(terms: list[Term], documents: list[Document]) -> list[Document]:
    return sorted(documents, key=lambda document: (-_score(terms, document), document.key))


def _score(terms: list[Term], document: Document) -> float:
    strengths = [term.strength(document) for term in terms]
    score = sum(term.rarity * each for term, each in zip(terms, strengths, strict=True))
    for first, second in pairwise(terms):
        if f" {first.stem} {second.stem} " in document.title + document.body:
            score += min(first.rarity, second.rarity) / 2
    coverage = sum(map(bool, strengths)) / len(terms)
    return score * (0.5 + coverage) * _KIND_WEIGHTS[document.kind]


def _presence(form: str, document: Document) -> float:
    """Being there at all counts as much as any number of repeats."""
    count, in_title = document.body.count(f" {form} "), f" {form} " in document.title
    damping = 0.5 + len(document.body) / _USUAL_LENGTH
    return 0.6 * (bool(count or in_title) + count / (count + damping)) + _TITLE_WEIGHT * in_title


def _likeness(stem: str, form: str) -> float:
    shorter, longer = sorted((len(stem), len(form)))
    return 0.2 + 0.6 * shorter / longer
