"""The syntax of one Authentication-Results header (RFC 8601).

Servers echo the sender's text inside comments and quotes, so this works on tokens, and a
property belongs only to the clause that it stands in.
"""

from dataclasses import dataclass
from itertools import pairwise

from mail.addresses import fold
from mail.providers import OUTLOOK
from mail.tokens import Token, split_at, tokenize


@dataclass(frozen=True)
class Clause:
    """`dkim=pass header.d=example.org`, all in lower case."""

    method: str
    result: str
    properties: dict[str, str]


@dataclass(frozen=True)
class Results:
    authserv_id: str
    clauses: tuple[Clause, ...]


def parse_results(value: str) -> Results:
    """A header with an unbalanced quote or comment keeps its id and says nothing."""
    tokens = list(tokenize(value, ";="))
    groups = split_at(tokens, ";")
    names = [token.text for token in groups[0] if token.kind != "space"]
    authserv_id = OUTLOOK if "=" in names[:2] else fold(next(iter(names), ""))
    if tokens and tokens[-1].kind == "broken":
        return Results(authserv_id, ())
    return Results(authserv_id, tuple(filter(None, map(_clause, groups))))


def _clause(tokens: list[Token]) -> Clause | None:
    pairs = [pair for pair in map(_pair, _words(tokens)) if pair]
    if not pairs:
        return None
    (method, result), *rest = pairs
    properties: dict[str, str] = {}
    for name, value in rest:
        # A property that is given twice, differently, is worth nothing.
        properties[name] = value if properties.get(name, value) == value else ""
    return Clause(method.partition("/")[0], result, properties)


def _words(tokens: list[Token]) -> list[list[Token]]:
    """Split at spaces, except those around the first equals sign of a word."""
    words: list[list[Token]] = []
    for before, token in pairwise([Token("space", " "), *tokens]):
        if token.kind == "space":
            continue
        awaits_value = bool(words) and len(words[-1]) == 2 and words[-1][1].kind == "="
        if words and (before.kind != "space" or token.kind == "=" or awaits_value):
            words[-1].append(token)
        else:
            words.append([token])
    return words


def _pair(word: list[Token]) -> tuple[str, str] | None:
    if len(word) < 3 or word[0].kind != "atom" or word[1].kind != "=":
        return None
    return fold(word[0].text), fold("".join(token.text for token in word[2:]))
