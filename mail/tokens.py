"""The lexical layer of structured headers: comments, quoted strings and punctuation."""

import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Token:
    """`kind` is "atom", "quoted", "space", "broken" or the punctuation mark itself."""

    kind: str
    text: str


_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_COMMENT_MARK = re.compile(r"\\.|[()]", re.DOTALL)


def tokenize(value: str, punctuation: str) -> Iterator[Token]:
    """A comment counts as space. An unbalanced quote or bracket ends in one "broken" token."""
    atom = re.compile(rf'[^ \t\r\n"(){re.escape(punctuation)}]+')
    at = 0
    while at < len(value):
        character = value[at]
        if character in punctuation:
            token, at = Token(character, character), at + 1
        elif character in " \t\r\n":
            token, at = Token("space", " "), at + 1
        elif match := atom.match(value, at):
            token, at = Token("atom", match[0]), match.end()
        elif match := _QUOTED.match(value, at):
            token, at = Token("quoted", _ESCAPE.sub(r"\1", match[1])), match.end()
        elif character == "(" and (end := _comment_end(value, at)):
            token, at = Token("space", " "), end
        else:
            token, at = Token("broken", value[at:]), len(value)
        yield token


def split_at(tokens: list[Token], marks: str) -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    separators = set(marks)
    for token in tokens:
        if token.kind in separators:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def _comment_end(value: str, start: int) -> int | None:
    depth = 0
    for mark in _COMMENT_MARK.finditer(value, start):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth == 0:
            return mark.end()
    return None
