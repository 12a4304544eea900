"""Which earlier results a request is about. In doubt none: unrelated requests share nothing."""

import re

from assistant.config.home import Home
from assistant.domain.request import State
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.recall.index import Document, Index, with_index
from assistant.recall.query import MAX_TERMS, telling_words
from assistant.recall.ranking import Term, rank, weigh
from assistant.recall.sources import update_requests
from assistant.recall.words import stem, stems

_REFERS_BACK = re.compile(
    r"""\b(?:
      did\ (?:you|we|i\ ask) | (?:what|which)\ (?:\S+\ )?(?:was|were)\ (?:the|that|your)
    | (?:you|we)(?:['’]ve|\ have|\ had)?\ (?:\w{3,}[^\We]ed|said|told|found|wrote|made|chose|gave)
    | your\ (?:\S+\ )?(?:report|answer|plan|comparison|recommendation|suggestion|research|summary)
    | (?:earlier|previous|last)\ (?:\S+\ )?(?:time|report|answer|plan|comparison|research)
    | i\ asked
    | (?:hast|hattest)\ du | du\b.{0,80}\b(?:hast|hattest) | (?:haben|hatten)\ wir
    | dein\w*\ \S*(?:bericht|antwort|plan|vergleich|empfehlung|vorschlag|recherche)
    | letzte[sn]\ mal | neulich | damals
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
# How one asks, as opposed to what about.
_BOILERPLATE = frozenset(
    stems("""
    answer ask best brief choose compare comparison dear detail earlier email explain find found
    give good hello help hey hi iphone kind know last like list look mail make made month need note
    one pick plan previous question quick recommend recommendation regards remind reply report
    request research result said say send short show suggest suggestion summarise summarize summary
    tell thank think time today told tomorrow topic want week write yesterday
    anfrage antwort bericht beste damals danke empfehlen empfehlung ergebnis erkläre fasse finde
    frage gefunden gesagt gestern grüße hallo hattest heute kurz letzte liebe morgen neulich
    recherche recherchiere schreibe vergleich vergleiche vorgeschlagen vorschlag woche zusammen
    """)
)
_CLOSE = 0.5
"""How much a relative of a word must count to stand for it."""


def related(home: Home, ledger: Ledger, record: Record, limit: int) -> list[Record]:
    """Best first. The vault is not read."""
    topic = _topic(record.text)
    enough = 1 if _REFERS_BACK.search(record.text) else 2
    if not enough <= len(topic) <= MAX_TERMS:
        return []

    def use(index: Index) -> list[Record]:
        update_requests(index, ledger)
        terms, found = weigh(index, topic), []
        for document in rank(index, terms, ("result",), limit):
            earlier = ledger.requests.get(document.key)
            if _is_source(earlier, record) and _is_about(record, terms, earlier, document):
                found.append(earlier)
        return found[:limit]

    return with_index(home, use)


def _topic(text: str) -> list[str]:
    found = dict.fromkeys(map(stem, telling_words(text)))
    return [each for each in found if each and each not in _BOILERPLATE]


def _is_source(earlier: Record, record: Record) -> bool:
    """Not of this thread, which the prompt has anyway, and not itself a look back."""
    is_other = earlier.state == State.DONE and earlier.thread != record.thread
    return is_other and not _REFERS_BACK.search(earlier.text)


def _is_about(record: Record, terms: list[Term], earlier: Record, document: Document) -> bool:
    """A request that refers back needs half of its topic in the result. Any other needs all of
    it in a report, and must not be the same request again.
    """
    topic = _topic(record.text)
    held = sum(_holds(document.title + document.body, term) for term in terms)
    if _REFERS_BACK.search(record.text):
        return 2 * held >= len(topic)
    is_named = any(_holds(document.title, term) for term in terms)
    is_repeat = set(topic) <= set(_topic(earlier.text))
    return bool(earlier.note) and held == len(topic) and is_named and not is_repeat


def _holds(text: str, term: Term) -> bool:
    return any(f" {form} " in text for form, weight in term.forms.items() if weight >= _CLOSE)
