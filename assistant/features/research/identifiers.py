"""Finds mail addresses, long numbers and codes in a text, and knows them again in a query."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from urllib.parse import unquote

from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.text import printable
from assistant.base.words import GERMAN_NUMBERS, NUMBERS

_STRETCH = 6
"""So many digits of a number give it away, whatever stands between them."""
_PIECE = 4
"""So many do if they stand alone, as when a number is sent in parts."""
_CODE_CHARACTERS = 8

_YEAR = r"(?:19|20)\d\d"
_UNIT = r"(?:[km]wh|kw|km|kg|m[23]|qm|euros?|eur|usd|gbp|chf|dollars?|cents?|ct|[gmt]b)\b|[€$£%]"
_AMOUNT = r"(?:\d{1,3}(?:[.,]\d{3}){1,3}|\d{1,7})(?:[.,]\d{1,4})?"
_ORDINARY = regex(
    rf"""(?<![\w./-])(?:
        {_YEAR}-[01]\d-[0-3]\d(?:t[\d:]+)? | [0-3]?\d[./][0-3]?\d[./](?:{_YEAR}|\d\d)
      | {_YEAR}[/–-](?:{_YEAR}|\d\d) | \d\d?:\d\d | \d{{1,5}}[.,]\d\d | [€$£]\ ?{_AMOUNT}
    )(?![./-]?\w) | (?<![\w.,/-])(?:{_AMOUNT}[–-])?{_AMOUNT}\ ?(?:{_UNIT})""",
    re.VERBOSE,
)
_COMMON = regex(rf"{_YEAR}|[1-9]\d{{0,2}}00+")
_NUMBER = regex(r"\d(?>[ ()/.–-]{0,3}\d)*+")
_TOKEN = regex(r"[\w.+@-]+")
_GROUP = regex(r"[^\W_]+")
_DIGITS = regex(r"\d+")
_MAIL = regex(r"\w@[\w-]+\.\w")
_IBAN = regex(r"\b[a-z]{2}\d\d(?: ?[a-z\d]{4})(?: ?\d{4}){2,6}")
_LABELLED = regex(
    r"(?<!model )(?<!modell)(?<!post )(?<!zip )(?<!postal )"
    r"(?:\b(?:customer|account|policy|contract|member|number|no|id|pin|code|konto)|nummer|nr)\b"
    r"[\s.:#*|=]{1,8}(?:is |ist |lautet )?((?=[a-z/-]{0,8}\d)[\w/-]{4,40})"
)
_SECRET = regex(
    r"(?:\b(?:pass|code|safe|secret|security|recovery|seed) ?(?:word|phrase|code|name|answer)"
    r"|\bsecret|\bmaiden name|(?:pass|kenn|code|geheim|losungs)wort|\blosung|\bmädchenname)"
    r"(?: (?:for|of|to|für|zum|zur|vom)(?: \w{1,30}){1,3}?)?"
    r"(?:\W{0,2}[:=]| is\b| ist\b| lautet)[^\w\n]{1,4}(\S{1,80}(?:(?<![.,;!?]) \w{1,30}){0,5})"
)
_DIGIT_WORDS = {words[n]: str(n) for words in (NUMBERS, GERMAN_NUMBERS) for n in range(10)}
_SPOKEN_SIGNS = ("at", "dot", "punkt")
_ARTICLES = ("that", "this", "your", "eine", "dass", "mein", "unser")


@frozen
class Identifiers:
    """All are without their spaces and signs."""

    wholes: frozenset[str]
    """Mail addresses and codes, and each stretch of a long number."""
    pieces: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Identifiers":
        text = _ORDINARY.sub(";", _plain(text))
        codes = [token for token in _TOKEN.findall(text) if _is_code(token)]
        codes += _LABELLED.findall(text)
        codes += [part for secret in _SECRET.findall(text) for part in _parts_of(secret)]
        numbers = [_bare(number) for number in _NUMBER.findall(text) if _is_long(number)]
        mails = [token for token in _TOKEN.findall(text) if _MAIL.search(token)]
        wholes = {_bare(each) for each in (*codes, *mails)}
        wholes.update(each for number in numbers for each in _stretches(number, _STRETCH))
        pieces = {g for code in codes for g in _GROUP.findall(code) if _DIGITS.search(g)}
        for number in (*numbers, *_DIGITS.findall(" ".join(codes))):
            pieces.update(each for n in range(_PIECE, _STRETCH) for each in _stretches(number, n))
        # What also stands on its own, as a postcode does, tells nothing of a number that holds it.
        rest = _NUMBER.sub(lambda n: ";" if _is_long(n[0]) else n[0], text)
        alone = {token.strip(".") for token in _TOKEN.findall(rest)}
        return cls(_telling(wholes), _telling(pieces - alone))

    def __or__(self, other: "Identifiers") -> "Identifiers":
        return Identifiers(self.wholes | other.wholes, self.pieces | other.pieces)

    def without(self, text: str) -> "Identifiers":
        """Those that the text does not hold."""
        told, words = Identifiers.of(text), set(_GROUP.findall(_plain(text)))
        return Identifiers(self.wholes - told.wholes - words, self.pieces - told.pieces - words)

    def are_in(self, query: str, before: str = "") -> bool:
        """Also spaced, spelled out, backwards, or begun in the queries `before` it."""
        if not self.pieces.isdisjoint([*words_of(query), *_DIGITS.findall(_plain(query))]):
            return True
        return bool(self.wholes_in(query, before))

    def wholes_in(self, query: str, before: str = "") -> set[str]:
        return self._held(query) | (self._held(f"{before} {query}") - self._held(before))

    def _held(self, text: str) -> set[str]:
        words = words_of(text)
        joined = "".join(words)
        forms = [joined, "".join(word for word in words if word not in _SPOKEN_SIGNS)]
        forms += ["".join(_DIGITS.findall(joined)), _bare(_plain(text))]
        spellings = " ".join([*forms, *(form[::-1] for form in forms)])
        return {whole for whole in self.wholes if whole in spellings}


def evident_identifiers(query: str) -> list[str]:
    """Those that their shape alone gives away, for a model can also read one in a picture."""
    text = _ORDINARY.sub(";", _plain(query))
    found = _IBAN.findall(text)
    for token in _TOKEN.findall(text):
        if _MAIL.search(token) or (_is_code(token) and len(_bare(token)) >= 12):
            found.append(token)
    for number in _NUMBER.findall(text):
        groups = [group for group in _DIGITS.findall(number) if not _COMMON.fullmatch(group)]
        if sum(map(len, groups)) >= (7 if len(groups) == 1 else 9):
            found.append(number)
    return [_bare(each) for each in found]


def spelled_bare(text: str) -> str:
    """The form in which an identifier is looked for in a text."""
    return _bare(_plain(text))


def _parts_of(secret: str) -> list[str]:
    """Nothing tells where a passphrase ends, so its first word counts, and each two in a row."""
    words = secret.split()
    pairs = (one + other for one, other in pairwise(words))
    first = [] if words[0] in _ARTICLES else words[:1]
    return [*first, *(pair for pair in pairs if len(pair) >= _CODE_CHARACTERS)]


def _is_code(token: str) -> bool:
    """A name with one short number or a year in it, as in Strom24, is none."""
    numbers = [number for number in _DIGITS.findall(token) if not _COMMON.fullmatch(number)]
    is_mixed = any(map(str.isalpha, token)) and (len(numbers) > 1 or len("".join(numbers)) > 3)
    return is_mixed and len(_bare(token)) >= _CODE_CHARACTERS


def _is_long(number: str) -> bool:
    groups = _DIGITS.findall(number)
    return len("".join(groups)) >= _STRETCH and not all(map(_COMMON.fullmatch, groups))


def _telling(found: set[str]) -> frozenset[str]:
    return frozenset(each for each in found if len(each) >= _PIECE and not _COMMON.fullmatch(each))


def _stretches(digits: str, length: int) -> Iterator[str]:
    return (digits[end - length : end] for end in range(length, len(digits) + 1))


def words_of(text: str) -> list[str]:
    """In one spelling, with spoken digits as digits."""
    return [_DIGIT_WORDS.get(word, word) for word in _GROUP.findall(_plain(text))]


def _bare(text: str) -> str:
    return "".join(_GROUP.findall(text))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", printable(unquote(text))).casefold()
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
