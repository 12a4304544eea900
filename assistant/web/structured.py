"""What a page states for search engines, as plain lines. It is there even if a script draws it.

Microdata, RDFa and Open Graph are brought into the shape of JSON-LD, so one walk reads all four.
"""

import html
import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from assistant.base.patterns import regex
from assistant.base.text import shorten
from assistant.web.visible import walk

RESTLESS = ("Modified: ", "Price valid until: ")
"""Many sites work these lines out anew each day."""

_PRICES = {"price": "Price", "lowprice": "Lowest price", "highprice": "Highest price"}
_PRICES |= {"minprice": "Lowest price", "maxprice": "Highest price", "saleprice": "Sale price"}
_LABELS = _PRICES | {
    "availability": "Availability",
    "pricevaliduntil": "Price valid until",
    "startdate": "Starts",
    "enddate": "Ends",
    "doortime": "Doors open",
    "eventstatus": "Status",
    "datepublished": "Published",
    "datemodified": "Modified",
    "openinghours": "Opening hours",
}
_HOURS = ("dayofweek", "opens", "closes", "validfrom", "validthrough")
_READ = {*_LABELS, *_HOURS, "name", "pricecurrency", "pricetype"}
# Open Graph's names, and those of the vocabularies before schema.org.
_SYNONYMS = {
    "price:amount": "price",
    "sale_price:amount": "saleprice",
    "price:currency": "pricecurrency",
    "currency": "pricecurrency",
    "hascurrency": "pricecurrency",
    "hascurrencyvalue": "price",
    "published_time": "datepublished",
    "modified_time": "datemodified",
    "start_time": "startdate",
    "end_time": "enddate",
}
_ASIDE = {"review", "reviews", "comment"}
_PREFIX = regex(r"^(?:https?://.*[/#]|(?:og:)?(?!price:)\w+:)")
_VOCABULARY = regex(r"^(?:https?://(?:www\.)?schema\.org/|schema:)", re.IGNORECASE)
_PAIR = regex(r'"(\w{1,30})"\s*+:\s*+(?:"([^"]{0,200})"|([\d.]{1,20}))')
_LONGEST_VALUE = 200
_SCRIPT_PRICE = regex(
    r"""\b(?:(?:current|sale|final)_?)?price\\?["']?\s?:\s?"""
    r"""(?:\{[^{}]{0,80}?\b(?:amount|value)\\?["']?\s?:\s?)?"""
    r"""\\?["']?(?!0+\b(?![.,]0?[1-9]))(\d{1,9}(?:[.,]\d{1,3}){0,2})""",
    re.IGNORECASE,
)
_SCRIPT_CURRENCY = regex(r"[cC]urrency(?:_?[cC]ode)?\W{2,7}([A-Z]{3})\b")
_SCRIPT_PRICES = 3
_ARTICLE_BODY = regex(r'"articleBody"\s*+:\s*+("(?>[^"\\]++|\\.)*+")')


def data_lines(tree: Any) -> list[str]:
    """In the page's order, each once. A line ends with the name of what it is about."""
    scripts = (each for each in tree.iter("script") if "ld+json" in each.get("type", "").lower())
    items = [*(_from_json(each.text or "") for each in scripts), _from_attributes(tree)]
    facts = dict.fromkeys(_facts(items))
    named = {fact for fact, name in facts if name}
    return [
        f"{fact} ({name})" if name else fact for fact, name in facts if name or fact not in named
    ]


def script_prices(tree: Any) -> dict[str, str]:
    """By amount, a line for each of the first prices in the data from which scripts draw a page."""
    lines: dict[str, str] = {}
    for source in (script.text or "" for script in tree.iter("script")):
        for price in islice(_SCRIPT_PRICE.finditer(source), _SCRIPT_PRICES - len(lines)):
            near = _SCRIPT_CURRENCY.search(source, max(0, price.start() - 200), price.end() + 200)
            doubt = "(perhaps in cents)" if price[1].isdecimal() else ""
            parts = ["Price in a script:", price[1], near and near[1], doubt]
            lines.setdefault(price[1], " ".join(filter(None, parts)))
    return lines


def article_bodies(tree: Any) -> list[str]:
    """The whole text, as some sites that a script draws state it for search engines."""
    found = (_ARTICLE_BODY.search(script.text or "") for script in tree.iter("script"))
    texts = (_from_json(each[1]) for each in found if each)
    return [html.unescape(text) for text in texts if isinstance(text, str)]


def _from_json(source: str) -> Any:
    try:
        # Numbers stay as they are spelled, so that 49.90 keeps its zero.
        return json.loads(source, strict=False, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        pass
    # Templates often leave a stray comma or quotation mark. A repeated key begins the next item.
    items: list[dict[str, str]] = [{}]
    for key, text, number in _PAIR.findall(source):
        if key in items[-1]:
            items.append({})
        if key != "name":  # Without the nesting, nothing tells whose name it is.
            items[-1][key] = text or number
    return items


def _from_attributes(tree: Any) -> dict[str, list[Any]]:
    page: dict[str, list[Any]] = {}
    scopes = [(None, page)]
    for event, element in walk(tree, ("start", "end")):
        if event == "end" and element is scopes[-1][0]:
            scopes.pop()
        if event == "end" or not element.keys():
            continue
        item = scopes[-1][1]
        names = element.get("itemprop") or element.get("property") or ""
        if not names and element.tag == "meta" and ":" in element.get("name", ""):
            names = element.get("name")
        keys = [_key(name) for name in names.split()[:5]]
        if element.get("itemscope") is not None or element.get("typeof") is not None:
            inner: dict[str, list[Any]] = {}
            item.setdefault(keys[0] if keys else "", []).append(inner)
            scopes.append((element, inner))
        else:
            for key in _READ.intersection(keys):
                item.setdefault(key, []).append(_value_of(element))
    return page


def _value_of(element: Any) -> str:
    names = ["content", "datetime", "value", "resource", *["href"] * (element.tag == "link")]
    stated = next(filter(None, map(element.get, names)), "")
    return stated or "".join(text[:_LONGEST_VALUE] for text in islice(element.itertext(), 20))


def _key(name: str) -> str:
    bare = _PREFIX.sub("", name[:_LONGEST_VALUE].lower())
    return _SYNONYMS.get(bare, bare)


def _facts(items: list[Any]) -> Iterator[tuple[str, str]]:
    waiting: list[tuple[Any, str, str]] = [(items, "", "")]
    while waiting:
        node, name, currency = waiting.pop()
        if isinstance(node, dict):
            item = {_key(key): value for key, value in node.items()}
            own = {key: _texts(value) for key, value in item.items() if key in _READ}
            name = shorten(next(iter(own.get("name", ())), name), 80)
            currency = next(iter(own.get("pricecurrency", ())), currency)
            yield from ((fact, name) for fact in _stated(own, currency))
            node = [value for key, value in item.items() if key not in _ASIDE]
        if isinstance(node, list):
            waiting.extend((each, name, currency) for each in reversed(node))


def _stated(item: dict[str, list[str]], currency: str) -> Iterator[str]:
    for key, label in _LABELS.items():
        for value in item.get(key, ()):
            if key in _PRICES:
                unit = "" if currency in value else currency
                yield " ".join(
                    filter(None, [f"{label}:", value, unit, *item.get("pricetype", ())[:1]])
                )
            else:
                yield f"{label}: {value}"
    days, opens, closes, since, until = (", ".join(item.get(key, ())) for key in _HOURS)
    if opens or closes:
        parts = [days, f"{opens}-{closes}", since and f"from {since}", until and f"until {until}"]
        yield f"Opening hours: {' '.join(filter(None, parts))}"


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    plain = (
        each.get("@value", each.get("@id")) if isinstance(each, dict) else each for each in values
    )
    texts = (html.unescape(each).strip() for each in plain if isinstance(each, str))
    return [shorten(_VOCABULARY.sub("", text), _LONGEST_VALUE) for text in texts if text]
