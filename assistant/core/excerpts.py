"""A model's answer, cut to what a list item can hold: its outline, or only its verdict.

An item is inert Markdown without a bullet. Its further lines are the list below it, indented.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from assistant.base.patterns import regex
from assistant.base.text import shorten
from assistant.vault.inert import inert_line
from assistant.vault.links import WIKILINK, label_of

_VERDICT_CHARACTERS = 200
_VERDICT_ITEMS = 3
_READ_CHARACTERS = 20_000
_FOOTNOTES = regex(r"^\[\^\d+\]:.*|\[\^\d+\]", re.MULTILINE)
_MARKER = regex(r"(?:[-*+•]|(\d{1,3})[.)]) +(?:\[.\] )?")
_NUMBERED = regex(r"\d{1,3}\. ")
_RULE = regex(r"[-|:*_= ]{3,}|(?:```|~~~)\w*")
_HEADING = regex(r"^#{1,6} +")
_WEB_LINK = regex(r"\[([^\[\]]*+)\]\([^\s()]*+\)")
_LABEL = regex(
    r"^[-#*> ]*+(?:verdict|conclusion|bottom line|recommendation|fazit|ergebnis|empfehlung)"
    r"\**+(?::\**+| *+$)",
    re.IGNORECASE | re.MULTILINE,
)
_ASIDE = regex(r"^> \[!.*(?:\n>.*)*|^#{1,6} .*|^```(?s:.*?)^```", re.MULTILINE)
_SENTENCES = regex(r".*(?:\S{3}[^\d\s]|\d[.,]\d+|\d{3})[.!?](?= [^a-z\d])")
"""It ends neither after "Dr." nor after the day in "3. Mai"."""


def outline(markdown: str) -> list[str]:
    """All of it. A list stands below the line that leads up to it, and a table becomes one."""
    return _as_items(_lines(markdown))


def _as_items(lines: Iterable[tuple[int, str]]) -> list[str]:
    items: list[str] = []
    for depth, line in lines:
        if depth:
            items[-1] += "\n" + "\t" * (depth - 1) + nested(line)
        else:
            items.append(line)
    return items


def verdict(report: str) -> tuple[str, list[str]]:
    """What it calls its verdict, or else how it begins: some sentences, or the top of a list."""
    report = report[:_READ_CHARACTERS]
    if label := _LABEL.search(report):
        report = report[label.end() :]
    report = _ASIDE.sub("", _FOOTNOTES.sub("", report)).replace("**", "")
    lines = _WEB_LINK.sub(r"\1", WIKILINK.sub(label_of, report)).strip().splitlines()
    opening = [*takewhile(lambda line: line.strip() and not is_listed(line), lines)]
    words, items = " ".join(opening), []
    if not words.rstrip().endswith((".", "!")):  # It may lead up to a list.
        listed = takewhile(is_listed, filter(str.strip, lines[len(opening) :]))
        items = [*_lines("\n".join(listed), is_cut=True)]
    if len(items) > _VERDICT_ITEMS + 1:
        items[_VERDICT_ITEMS:] = [(0, "and more in the report")]
    return inert_line(_sentences(words)), _as_items(items)


def is_listed(line: str) -> bool:
    return bool(_MARKER.match(line.lstrip())) or line.startswith("|")


def nested(item: str) -> str:
    """With its bullet or its own number, one level down."""
    marked = item if _NUMBERED.match(item) else f"- {item}"
    return "\t" + marked.replace("\n", "\n\t")


def _lines(markdown: str, *, is_cut: bool = False) -> Iterator[tuple[int, str]]:
    """Each with its depth, which is 0 for the first and grows by one at most."""
    lines = _FOOTNOTES.sub("", markdown).expandtabs(4).splitlines()
    indents: list[int] = []
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        words = line.strip()
        is_row = words.startswith("|")
        if not words or _RULE.fullmatch(words):
            continue
        indent = len(line) - len(line.lstrip())
        if marker := _MARKER.match(words):
            words = f"{marker[1]}. " * bool(marker[1]) + words[marker.end() :]
        elif is_row:
            words = " · ".join(filter(None, map(str.strip, re.split(r"(?<!\\)\|", words))))
        else:
            words = _HEADING.sub("", words)
        is_header = is_row and "|" in below and _RULE.fullmatch(below.strip())
        if is_header and is_cut:
            continue
        if is_header or not (marker or is_row or indent):
            indent = -1
        indents = [*(each for each in indents if each < indent), indent]
        yield len(indents) - 1, inert_line(_sentences(words) if is_cut else words)


def _sentences(line: str) -> str:
    """As many whole ones as fit."""
    whole = len(line) > _VERDICT_CHARACTERS and _SENTENCES.match(line[:_VERDICT_CHARACTERS])
    if whole and whole.end() > _VERDICT_CHARACTERS / 8:
        return whole[0]
    short = shorten(line, _VERDICT_CHARACTERS)
    # No figure may be cut in two.
    return re.sub(r" \S*…$", " …", short) if len(line) > _VERDICT_CHARACTERS else short
