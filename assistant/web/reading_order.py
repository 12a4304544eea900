"""A page's lines in the order that serves a reader with little room. None of them is left out."""

import re
import warnings
from collections.abc import Iterable
from itertools import accumulate, islice
from typing import Any

from assistant.base.patterns import regex
from assistant.base.text import paragraphs
from assistant.web.visible import CURRENCY, Line

PART_CHARACTERS = 10_000
"""How much of a page a model is given at a time."""

_DATA_CHARACTERS = 1200
_MOST_ELEMENTS = 15_000
_MOST_LEVELS = 100
_MOST_CHARACTERS = 1_000_000
"""Finding the article takes more than linear time, so a larger page is read from its title on."""
_AMOUNT = regex(rf"{CURRENCY}\.? ?\d|\d(?:[.,]-)? ?(?:{CURRENCY}|euros?\b)", re.IGNORECASE)
_AMOUNTS_SHOWN = 6
_PRICE_TAG_CHARACTERS = 100
_WORD = regex(r"\w+")


def load_trafilatura() -> Any:
    """It fetches nothing for us, so its complaint that it could not use SOCKS is hidden."""
    warnings.filterwarnings("ignore", "SOCKS support")
    import trafilatura

    return trafilatura


def main_first(tree: Any, lines: list[Line], data: list[str], hidden: list[str]) -> str:
    """Structured data, the main text, the rest, hidden prose, and last navigation and banners."""
    fitting = sum(size <= _DATA_CHARACTERS for size in accumulate(len(each) + 1 for each in data))
    main, others = _parted(tree, lines)
    rest = [line.text for line in others if not line.is_furniture]
    body = paragraphs(
        "\n".join(line.text for line in main),
        _headed("Rest of the page", rest) if main else "\n".join(rest),
        _headed("Hidden, unless a click or a script shows it", hidden),
        "\n".join(line.text for line in others if line.is_furniture),
        _headed("More structured data", data[fitting:]),
    )
    top = "\n".join(data[:fitting])
    return paragraphs(top, "" if has_price(top) else _amounts_past_first_part(body), body)


def has_price(data: str) -> bool:
    return bool(re.search(r"(?im)^(?:\w+ )?price: ", data))


def _headed(heading: str, texts: list[str]) -> str:
    return "\n".join([f"[{heading}]", *texts]) if texts else ""


def _amounts_past_first_part(body: str) -> str:
    """A price tag must not be lost behind a long description."""
    room = PART_CHARACTERS - _DATA_CHARACTERS - (_AMOUNTS_SHOWN + 1) * _PRICE_TAG_CHARACTERS
    later = body[body.rfind("\n", 0, room) + 1 :].split("\n") if len(body) > room else []
    tags = (text for text in later if len(text) < _PRICE_TAG_CHARACTERS and _AMOUNT.search(text))
    return _headed("Amounts from further down", list(dict.fromkeys(tags))[:_AMOUNTS_SHOWN])


def _parted(tree: Any, lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The main text, and the other lines, of which those above it come last.

    It runs from the title to the article's end, with the prices and tables that extraction drops.
    """
    found = _article_lines(tree, lines)
    titles = [at for at, line in enumerate(lines) if line.is_title and not line.is_navigation]
    title = next((at for at in titles if not lines[at].is_marginal), next(iter(titles), None))
    # A short line, such as a label, may also stand in a menu far from the article.
    anchors = [at for at in found if not lines[at].is_marginal] or sorted(found)
    first, last = (min(anchors), max(anchors)) if anchors else (title or 0, len(lines) - 1)
    if title is not None:
        first, last = min(first, title), max(last, title)
    # Extraction may miss an opening or closing paragraph, so the text runs on to the next links.
    while first and first != title and not lines[first - 1].is_marginal:
        first -= 1
    while last + 1 < len(lines) and not lines[last + 1].is_marginal:
        last += 1
    main, below, above = list[Line](), list[Line](), lines[:first]
    for at, line in enumerate(islice(lines, first, last + 1), first):
        if at in found or at == title or not line.is_marginal:
            main.append(line)
        else:
            (below if main else above).append(line)
    return main, [*below, *lines[last + 1 :], *above] if main else lines


def _article_lines(tree: Any, lines: list[Line]) -> set[int]:
    if sum(len(line.text) for line in lines) > _MOST_CHARACTERS or tree.xpath(
        f"/descendant::*[{_MOST_ELEMENTS + 1}] or {'/*' * _MOST_LEVELS}"
    ):
        return set()
    article = load_trafilatura().extract(tree, favor_recall=True, include_comments=False) or ""
    whole = {tuple(_WORD.findall(text)) for text in article.splitlines()}
    known = set(_triples(_WORD.findall(article)))
    found = set()
    for at, line in enumerate(lines):
        words = _WORD.findall(line.text)
        is_quoted = len(words) > 4 and 2 * sum(map(known.__contains__, _triples(words))) > len(
            words
        )
        if words and not line.is_furniture and (is_quoted or tuple(words) in whole):
            found.add(at)
    return found


def _triples(words: list[str]) -> Iterable[tuple[str, str, str]]:
    return zip(words, words[1:], words[2:], strict=False)
