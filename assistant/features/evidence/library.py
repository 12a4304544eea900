"""All that an answer may rest on, and where in it a claim stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from assistant.domain.source import Source
from assistant.features.evidence.claims import Claim
from assistant.features.evidence.matching import Index
from assistant.features.evidence.places import Text
from assistant.features.evidence.stored import QUOTATIONS, UNFOUND
from assistant.vault.privacy import is_private
from assistant.worker.reading import has_private_report
from assistant.worker.run import Run

_UNQUOTED = ("own", "listing")
# On equal fit, a page is quoted before the snippet that led to it.
_RANKS = {"own": 1, "listing": 1, "search result": 2}


class Finding(NamedTuple):
    source: Source
    passage: str
    heading: str = ""
    """The header of the table, if the passage is a row."""
    start: int = 0
    """Where the passage stands in the source's text."""


def is_quotable(source: Source) -> bool:
    return source.kind not in _UNQUOTED


class Library:
    def __init__(self, sources: Sequence[Source]) -> None:
        ranked = sorted(filter(None, map(_usable, sources)), key=lambda s: _RANKS.get(s.kind, 0))
        self._plain = [each for each in ranked if not _may_echo(each)]
        self._index = Index(_text(each, each.text) for each in self._plain)
        self._results = [
            (each, Index([_text(each, each.text)]), Index([_text(each, _spaced(each.given))]))
            for each in ranked
            if _may_echo(each)
        ]

    def find(self, claim: Claim) -> Finding | None:
        if match := self._index.find(claim):
            source = self._plain[match.source]
        else:
            matches = ((s, out.find(claim)) for s, out, put in self._results if not put.find(claim))
            if not (found := next(((s, each) for s, each in matches if each), None)):
                return None
            source, match = found
        return Finding(source, source.text[match.start : match.end], match.heading, match.start)


def sources_for(run: Run) -> list[Source]:
    """What the run has read, then what its earlier turns had, and the owner's words."""
    words = (f"{record.subject}\n{record.text}" for record in run.thread)
    own = Source(kind="own", title="", read=run.clock.now().date(), text="\n".join(words))
    sources = dict.fromkeys([*run.sources.all(), *_recalled(run), own])
    # A note may have been made private since it was read.
    return [
        replace(s, kind="listing") if s.path and is_private(run, s.path) else s for s in sources
    ]


def _recalled(run: Run) -> Iterator[Source]:
    for record in filter(None, map(run.ledger.requests.find, run.progress.recalled)):
        if has_private_report(run, record):
            continue
        quoted = run.ledger.state.get(QUOTATIONS[record.id])  # These outlast the run folder.
        for source in run.sources_of(record) or (replace(q.source, text=q.passage) for q in quoted):
            # Nothing tells which notes a tool had drawn on, or whether they are still public.
            is_traceable = source.kind != "tool" and (run.progress.tainted or not record.tainted)
            yield (
                source if is_traceable or source.kind == "own" else replace(source, kind="listing")
            )


def _usable(source: Source) -> Source | None:
    """A line in which we have marked a figure must not vouch for it later."""
    if UNFOUND not in source.text:
        return source if source.text else None
    lines = source.text.split("\n")
    return replace(source, text="\n".join("" if UNFOUND in line else line for line in lines))


def _may_echo(source: Source) -> bool:
    return bool(source.given) and is_quotable(source)


def _text(source: Source, text: str) -> Text:
    # An answer often calls a shop by the name of its site.
    site = re.sub(r"www\.|\.\w+$|\d", "", urlsplit(source.address).hostname or "")
    return Text(text, f"{source.title} {site}", is_calculation=source.kind == "calculation")


def _spaced(code: str) -> str:
    """So that each number of "max(4,5)" or "a_1-2" stands by itself."""
    return f"{code}\n" + " ; ".join(re.findall(r"\d+(?:\.\d+)?", code))
