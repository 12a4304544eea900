"""A query as models write one, and the IMAP criteria that it comes to."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.words import MONTHS
from mail.headers import one_line
from mail.readonly import Criterion

_LONGEST = 500
_TOKEN = regex(r'(-?)(?:([a-zA-Z_]+):(?!//) ?)?(?:"([^"]*)"?|([^\s"]+))')
_QUOTES = regex(r"""[„“”«»]|(?<![^\s:(])'(?=\S[^']*'(?!\w))|(?<=\S)'(?![^\s)])""")
_FIELDS = {"from": "FROM", "to": "TO", "cc": "CC", "subject": "SUBJECT", "body": "BODY"}
_FIELDS |= {"von": "FROM", "an": "TO", "betreff": "SUBJECT", "text": "TEXT"}
_DAYS = {"since": "SENTSINCE", "after": "SENTSINCE", "newer_than": "SENTSINCE", "seit": "SENTSINCE"}
_DAYS |= {"before": "SENTBEFORE", "older_than": "SENTBEFORE", "vor": "SENTBEFORE"}
_DAYS |= {"until": "SENTBEFORE", "on": "SENTON", "date": "SENTON"}
_FLAGS = {"unread": "UNSEEN", "read": "SEEN", "starred": "FLAGGED", "flagged": "FLAGGED"}
_SPANS = {"d": 1, "w": 7, "m": 31, "y": 366}
_MONTHS = [month[:3] for month in MONTHS]
_USAGE = 'Use words, "phrases", OR, from:, to:, subject:, in:, since:2027-01-14 and before:.'


@frozen
class Term:
    key: str
    text: str

    @property
    def in_ascii(self) -> str:
        """Its longest piece that any server can search for."""
        return max(re.split(r"[^ -~]", self.text), key=len)


@dataclass
class Query:
    wanted: list[list[Term]] = field(default_factory=list)
    """A mail must have one term of each list."""
    filters: list[Criterion] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)

    @property
    def terms(self) -> list[Term]:
        return [term for choice in self.wanted for term in choice]

    @property
    def about_content(self) -> list[Term]:
        """The terms that could match a blanked secret."""
        return [term for term in self.terms if term.key not in ("FROM", "TO", "CC")]

    def criteria(self, *, in_ascii: bool = False) -> list[Criterion]:
        """With `in_ascii` they find more than was asked for."""
        criteria = list(self.filters)
        for choice in self.wanted:
            criteria += [("OR",)] * (len(choice) - 1)
            criteria += [(term.key, term.in_ascii if in_ascii else term.text) for term in choice]
        return criteria

    def is_met_by(self, texts: Mapping[str, str]) -> bool:
        """`texts` has a mail's text for each search key."""
        folded = {key: _folded(text) for key, text in texts.items()}
        return all(
            any(_folded(term.text) in folded[term.key] for term in choice) for choice in self.wanted
        )


def parse_query(text: str, today: date) -> Query:
    """Raises AssistantError. Nothing can exclude by a mail's content, since a mail's absence would
    tell what was blanked in it."""
    if len(text) > _LONGEST:
        raise AssistantError(f"A query can have {_LONGEST} characters.")
    query, is_choice = Query(), False
    for is_negated, key, value in _tokens(text):
        if key == "OR":
            is_choice = bool(query.wanted)
            continue
        if is_negated and _FIELDS.get(key) in ("FROM", "TO", "CC"):
            query.filters += [("NOT",), (_FIELDS[key], value)]
        elif is_negated:
            raise AssistantError("Only from: and to: can be negated.", fix=_USAGE)
        elif key in _DAYS:
            query.filters.append((_DAYS[key], _day(value, today) + timedelta(key == "until")))
        elif key in ("in", "folder", "label"):
            query.folders += [] if value.lower() in ("all", "anywhere") else [value]
        elif key == "is" and value.lower() in _FLAGS:
            query.filters.append((_FLAGS[value.lower()],))
        elif key in ("is", "has", "filename", "category", "larger", "smaller"):
            raise AssistantError(f"The server cannot search by {key}:{value}.", fix=_USAGE)
        else:
            term = Term(_FIELDS[key], value) if key in _FIELDS else _plain(key, value)
            if is_choice:
                query.wanted[-1].append(term)
            else:
                query.wanted.append([term])
        is_choice = False
    return query


def _plain(key: str, value: str) -> Term:
    """A word before a colon that is no key, as in "Re: boiler", is left out if it is a prefix."""
    return Term("TEXT", value if key in ("", "re", "aw", "fwd", "wg") else f"{key}:{value}")


def _tokens(text: str) -> Iterator[tuple[bool, str, str]]:
    text = _QUOTES.sub('"', unicodedata.normalize("NFC", one_line(text)))
    # "Order: 4711" is two words, while "from: anna" is one term.
    known = "|".join([*_FIELDS, *_DAYS, "in", "folder", "label"])
    text = re.sub(rf"(?i)\b(?!(?:{known}):)(\w+): ", r"\1 ", text)
    text = re.sub(r"(?<!\S)NOT ", "-", re.sub(r"(?<!\S)\(+", "", text))
    for minus, key, phrase, word in _TOKEN.findall(text):
        value = phrase.strip() or word.strip("()<>*,;?!")
        if word == "OR" and not key:
            yield False, "OR", ""
        elif value and (key or word not in ("AND", "-")):
            yield bool(minus), key.lower(), value


def _day(text: str, today: date) -> date:
    text = {"today": "0d", "heute": "0d", "yesterday": "1d", "gestern": "1d"}.get(
        text.lower(), text
    )
    try:
        if span := re.fullmatch(r"(\d{1,3})([dwmy])", text):
            return today - timedelta(int(span[1]) * _SPANS[span[2]])
        if found := re.fullmatch(r"([12]\d{3})(?:[-/](\d\d?)(?:[-/](\d\d?)(?:T.*)?)?)?", text):
            return date(*(int(part or 1) for part in found.groups()))
        if found := re.fullmatch(r"(\d\d?)\.(\d\d?)\.([12]\d{3})", text):
            return date(*map(int, reversed(found.groups())))
        if found := re.fullmatch(r"(\d\d?)-([A-Za-z]{3})-([12]\d{3})", text):
            return date(int(found[3]), _MONTHS.index(found[2].lower()) + 1, int(found[1]))
    except ValueError:
        pass
    raise AssistantError(f"{text!r} is not a day like 2027-01-14, or a span like 7d.")


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())
