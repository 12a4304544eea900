"""The lines that a browser would show of a parsed page, with each table row as one line."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any
from urllib.parse import urljoin

from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.documents.merged_cells import MergedCells, spans_of

_CODES = "EUR|USD|GBP|CHF|CAD|AUD|NZD|JPY|CNY|INR|SEK|NOK|DKK|PLN|CZK|HUF|RON|RUB|AED|SAR|ZAR"
_ABBREVIATIONS = "Rs|Rp|RM|kr|Kr|zł|Kč|Ft|lei|Lei|kn|Kn|TL|лв|руб|грн"
# The look-ahead spares trying every name at each digit and space.
_NAMED = rf"(?=[^\W\d])(?<![^\W\d])(?:{_CODES}|{_ABBREVIATIONS})(?![^\W\d])"
CURRENCY = rf"(?:[$£¥฿円元원\u20a0-\u20c0]|{_NAMED})"

# The head is not among them, because the parser leaves text there if no tag opens the body.
_NO_TEXT = {"title", "script", "style", "template", "svg", "iframe", "datalist"}
_INLINE = {"a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "dfn", "em", "font", "i"}
_INLINE |= {"img", "kbd", "link", "mark", "meta", "nobr", "q", "samp", "small", "span", "strong"}
_INLINE |= {"sub", "sup", "tt", "u", "var", "wbr"}
_STRUCK = {"s", "del", "strike"}
_SPACED = _STRUCK | {"ins", "time", "label", "button", "input", "option"}
_MARGINS = {"nav", "aside", "footer", "select", "navigation", "complementary", "contentinfo"}
_BOXES = {"div", "section", "aside", "dialog", "form"}
_CONTROLS = {"a", "option", "select"}
_BUTTON_TYPES = {"submit", "button", "reset"}
_COUNTED = {"a", "pre", "h1", "button"}
_SPECIAL = _COUNTED | _SPACED | _MARGINS | {"table", "tr"}
"""Any other element without attributes only parts its text from that around it."""

_HIDES = regex(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWS = regex(r"(?<![\w-])(?:display\s*:\s*+(?!none)|visibility\s*:\s*visible)", re.I)
_FADED = regex(r"(?<![\w-])font-size\s*:\s*0[a-z%]*\s*(?:[;!]|$)", re.I)
_TRANSPARENT = regex(r"(?<![\w-])opacity\s*:\s*0(?:\.0+)?\s*(?:[;!]|$)", re.I)
_DISABLED_CLASS = regex(r"(?<![a-z:])disabled(?!\S)", re.I)
_NO_CLICKS = regex(r"pointer-events\s*:\s*none", re.I)
_HIDING_CLASSES = {".hidden", ".d-none", ".is-hidden", ".hide", ".invisible"}
# As in class="hidden md:block", which hides only on a phone.
_SHOWN_IF_WIDE = regex(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|grid|inline|table)")
_PANEL = regex(r"(?<!\S)tabs?[_-]*(?:pane|panel|content)(?!\S)", re.I)
_BANNER = regex(
    r"(?<!\S)(?:cookie|consent|gdpr|cmp)[_-]*(?:banner|bar|box|consent|dialog|modal|notice|popup)"
    r"(?![\w-]*(?:open|active|shown|visible|accepted))|onetrust-consent|cookiebotdialog|didomi-host",
    re.I,
)
_NAME = regex(r"[.#][\w-]+")

_TEXT = attrgetter("text")

_LONGEST_CELL = 1000
"""A row with a longer one lays out the page, and is no row of data."""
_WIDEST_SPAN = 30
_LITTLE_TEXT, _MUCH_TEXT = 200, 400

# Shops set cents in an element of their own, without a separator. These mark where one begins.
_SEAM, _RAISED = "\x00", "\x01"
_CENTS = regex(
    rf"({CURRENCY}[ \0\1]{{0,5}})?(?<![\d.,])(\d{{1,3}}(?:[.,]\d{{3}}){{1,3}}|\d{{1,9}})"
    rf"[\0\1]{{1,5}}(\d\d)(?!\d|[.,]\d)(?(1)|(?=[ \0\1]{{0,5}}{CURRENCY}))"
)
_STRUCK_TWICE = regex(r"~~[\0\1]*+~~")
_BETWEEN_DIGITS = regex(r"(?<=\d)[\0\1]++(?=\d)")


@frozen(slots=True)
class Line:
    text: str
    is_navigation: bool = False
    is_marginal: bool = False
    """It is navigation, stands in a side bar or footer, or is nothing but links."""
    is_title: bool = False
    is_banner: bool = False
    """It asks for consent to cookies."""

    @property
    def is_furniture(self) -> bool:
        return self.is_navigation or self.is_banner


def walk(tree: Any, events: tuple[str, ...] = ("start",), tags: tuple[str, ...] = ()) -> Any:
    """Pairs of an event and an element, in the page's order.

    It holds on to the open elements. Otherwise lxml climbs to the root whenever it lets go of one.
    """
    from lxml.etree import iterwalk

    return iterwalk(tree, events, tag=tags or None)


def lines_of(tree: Any, base: str | None = None) -> tuple[list[Line], list[str]]:
    """The visible lines, and the long stretches of prose that a script may yet reveal.

    Empties the hidden elements of the tree. With a `base`, links show their targets.
    """
    # What holds the page's one title or main part is revealed by a script, or was never closed.
    frame = {tree, tree.body}
    for tag in ("h1", "main"):
        if len(found := list(tree.iter(tag))) == 1:
            frame.update(found[0].iterancestors(), found if tag == "main" else ())
    names, hidden = _hiding_names(tree), list[str]()
    shown = frame | _panels(tree)
    for element in _unseen(tree, names, shown):
        hidden += _prose_of(element, names)
        _empty(element)
    # Some sites give programs the whole text as the alternative to their scripts.
    alternatives = tree.xpath("descendant::noscript[not(ancestor::noscript)]")
    spare = sum(map(_size, alternatives))
    if spare < _LITTLE_TEXT or _size(tree) > 2 * spare:
        for element in alternatives:
            hidden += _prose_of(element, names)
            element.clear(keep_tail=True)
    return _Writer(base, frame).write(tree), hidden


def _panels(tree: Any) -> set[Any]:
    """Tabs and folded sections, which are one click away."""
    tabs = "descendant::*/@aria-controls[../@role='tab' or contains(../@class, 'accordion')]"
    folded = set(tree.xpath(tabs, smart_strings=False))
    return {
        each
        for _, each in walk(tree)
        if each.keys()
        and each.tag not in _NO_TEXT
        and (
            each.get("role") == "tabpanel"
            or each.get("id") in folded
            or _PANEL.search(each.get("class", ""))
        )
    }


def _prose_of(hidden: Any, names: set[str]) -> list[str]:
    """Short hidden texts are a page's other states, such as "Sold out", and would mislead."""
    if hidden.tag in _NO_TEXT or _size(hidden) < _MUCH_TEXT:
        return []
    for element in _unseen(hidden, names, {hidden}):
        _empty(element)
    tag, hidden.tag = hidden.tag, hidden.tag if hidden.tag in _MARGINS else "div"
    prose = [line.text for line in _Writer(None, set()).write(hidden) if not line.is_marginal]
    hidden.tag = tag
    return prose if sum(map(len, prose)) >= _MUCH_TEXT else []


def _empty(element: Any) -> None:
    element.clear(keep_tail=True)
    element.tag = "span"


def _size(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _unseen(tree: Any, names: set[str], frame: set[Any]) -> list[Any]:
    """The outermost such elements, from the last to the first."""
    found, elements = [], walk(tree)
    for _, element in elements:
        if (element.tag in _NO_TEXT or _is_hidden(element, names)) and element not in frame:
            found.append(element)
            elements.skip_subtree()
    return found[::-1]


def _is_hidden(element: Any, names: set[str]) -> bool:
    if element.tag == "dialog" and element.get("open") is None:
        return True
    if not element.keys():
        return False
    style, classes = element.get("style", ""), element.get("class", "")
    if element.get("hidden", "until-found") != "until-found" or _HIDES.search(style):
        return True
    if _FADED.search(style) and not len(element):  # Children may set a size of their own.
        return True
    # Other elements are often transparent only until they are scrolled to.
    if (_is_button(element) or element.tag == "a") and _TRANSPARENT.search(style):
        return True
    if _is_button(element) and element.get("aria-hidden") == "true":
        return True
    own = [f"#{element.get('id')}", *(f".{name}" for name in classes.split())]
    return not (names.isdisjoint(own) or _SHOWS.search(style) or _SHOWN_IF_WIDE.search(classes))


def _hiding_names(tree: Any) -> set[str]:
    """The classes and ids that the page's own styles hide on every screen, and never show."""
    hiding, showing = set(_HIDING_CLASSES), set[str]()
    for sheet in tree.iter("style"):
        if (
            sheet.get("media", "all") not in ("all", "screen")
            or sheet.getparent().tag == "noscript"
        ):
            continue
        css, opened = re.sub(r"(?s)/\*.*?(?:\*/|\Z)", "", sheet.text or ""), list[str]()
        for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", css):
            if brace == "{":
                opened.append(text.rpartition(";")[2])
            elif opened:
                selectors = opened.pop()
                if _SHOWS.search(text):
                    showing.update(_NAME.findall(selectors))
                elif not opened and _HIDES.search(text):
                    hiding.update(each.strip() for each in selectors.split(","))
    return hiding - showing


@dataclass
class _Table:
    cells: list[tuple[int, tuple[int, int]]] = field(default_factory=list)
    """Of the open row: each cell's first line, and the columns and rows that it spans."""
    merged: MergedCells = field(default_factory=lambda: MergedCells(_WIDEST_SPAN))
    rows: int = 0
    holds_table: bool = False
    """Whether the open row does."""

    def row_of(self, texts: list[str]) -> str:
        row: list[str] = []
        for text, (_, spans) in zip(texts, self.cells, strict=True):
            self.merged.add(row, self.rows, text.replace("|", "¦"), spans)
        return f"| {' | '.join(row)} |"


class _Writer:
    def __init__(self, base: str | None, frame: set[Any]) -> None:
        self._base, self._frame = base, frame
        self._lines: list[Line] = []
        self._pieces: list[str] = []
        self._has_prose = False
        self._tables: list[_Table] = []
        self._inside = defaultdict[str, int](int)
        """How many elements of each kind are open."""

    def write(self, tree: Any) -> list[Line]:
        for event, element in walk(tree, ("start", "end")):
            tag = element.tag
            is_plain = not (tag in _SPECIAL or element.keys())
            if event == "start":
                self._edge(tag)
                if tag in _INLINE:
                    self._pieces.append(_RAISED if tag == "sup" else _SEAM)
                elif tag in ("td", "th") and self._tables:
                    spans = (1, 1) if is_plain else spans_of(element.attrib, _WIDEST_SPAN)
                    self._tables[-1].cells.append((len(self._lines), spans))
                if not is_plain:
                    self._start(element)
                text = element.text
            else:
                if is_plain:
                    self._edge(tag)
                else:
                    self._end(element)
                text = element.tail
            if text:
                self._add(text)
        return self._lines

    def _start(self, element: Any) -> None:
        tag = element.tag
        self._count(element, 1)
        if tag == "table":
            if self._tables:
                self._tables[-1].holds_table = True
            self._tables.append(_Table())
        elif _is_button(element):
            state = ", disabled" if self._inside["disabled"] or _is_disabled(element) else ""
            label = element.get("value", "") if tag == "input" else ""
            self._pieces.append(f" [button{state}: {label}")

    def _end(self, element: Any) -> None:
        tag = element.tag
        if _is_button(element):
            if self._pieces and self._pieces[-1].endswith(": "):
                self._pieces.append(element.get("aria-label", ""))
            self._pieces.append("] ")
        elif (tag in _CONTROLS or element.get("role") == "button") and _is_disabled(element):
            self._pieces.append(" [disabled]")
        if tag == "option":
            self._pieces.append(" ·" if element.getnext() is not None else "")
        elif tag == "a" and self._base and (href := element.get("href", "").strip()):
            with suppress(ValueError):
                if (target := urljoin(self._base, href)).startswith("http") and href[0] != "#":
                    self._pieces.append(f" <{target}>")
        if not _is_button(element):
            self._edge(tag)
        self._count(element, -1)
        if tag in ("tr", "table") and self._tables:
            self._end_row(self._tables[-1] if tag == "tr" else self._tables.pop())

    def _count(self, element: Any, step: int) -> None:
        tag, role, inside = element.tag, element.get("role"), self._inside
        if tag in _COUNTED:
            inside[tag] += step
        elif tag in _STRUCK or "line-through" in element.get("style", ""):
            inside["struck"] += step
        if element.get("inert") is not None or (tag == "fieldset" and _is_disabled(element)):
            inside["disabled"] += step
        names = f"{element.get('id', '')} {element.get('class', '')}" if tag in _BOXES else ""
        if names and _BANNER.search(names) and element not in self._frame:
            inside["banner"] += step
        if (tag in _MARGINS or role in _MARGINS) and element not in self._frame:
            inside["margin"] += step
            inside["nav"] += step * (tag == "nav" or role == "navigation")

    def _edge(self, tag: str) -> None:
        if tag in _INLINE:
            return
        if tag in _SPACED or (self._inside["button"] and tag != "html"):
            self._pieces.append(" ")
        elif self._pieces:
            self._end_line()

    def _add(self, text: str) -> None:
        if self._inside["struck"] and text.strip():
            text = f"~~{text.strip()}~~"
        if self._inside["pre"]:
            *ended, text = text.split("\n")
            for piece in ended:
                self._add_piece(piece)
                self._end_line()
        self._add_piece(text)

    def _add_piece(self, piece: str) -> None:
        self._pieces.append(piece)
        if not (self._has_prose or self._inside["a"]):
            self._has_prose = any(map(str.isalnum, piece))

    def _end_line(self) -> None:
        raw, inside = "".join(self._pieces), self._inside
        if text := _joined(raw):
            indent = raw[: len(raw) - len(raw.lstrip(" \t"))] if inside["pre"] else ""
            is_banner = inside["banner"] > 0
            is_marginal = inside["margin"] > 0 or is_banner or not self._has_prose
            line = Line(indent + text, inside["nav"] > 0, is_marginal, inside["h1"] > 0, is_banner)
            self._lines.append(line)
        self._pieces, self._has_prose = [], False

    def _end_row(self, table: _Table) -> None:
        starts = [start for start, _ in table.cells]
        if starts and not table.holds_table and (lines := self._lines[starts[0] :]):
            spans = zip(starts, [*starts[1:], None], strict=True)
            texts = [" ".join(map(_TEXT, self._lines[a:b])) for a, b in spans]
            is_data = max(map(len, texts)) <= _LONGEST_CELL and not any(x.is_title for x in lines)
            if (row := table.row_of(texts)).count("|") > 2 and is_data:
                is_marginal = all(line.is_marginal for line in lines)
                self._lines[starts[0] :] = [replace(lines[0], text=row, is_marginal=is_marginal)]
        table.cells, table.rows, table.holds_table = [], table.rows + 1, False


def _joined(raw: str) -> str:
    text = " ".join(raw.split())
    if _SEAM in text or _RAISED in text or "~~" in text:
        text = _without_seams(_STRUCK_TWICE.sub("", text))
    return text.replace(" ]", "]").replace("[button:]", "").strip() if "[button" in text else text


def _without_seams(text: str) -> str:
    if _BETWEEN_DIGITS.search(text):
        text = _CENTS.sub(lambda m: f"{m[1] or ''}{m[2]}{',' if '.' in m[2] else '.'}{m[3]}", text)
        text = _BETWEEN_DIGITS.sub(lambda seam: "^" if _RAISED in seam[0] else " ", text)
    return " ".join(text.replace(_SEAM, "").replace(_RAISED, "").split())


def _is_button(element: Any) -> bool:
    kind = element.get("type", "").lower() if element.tag == "input" else ""
    return element.tag == "button" or kind in _BUTTON_TYPES


def _is_disabled(element: Any) -> bool:
    return bool(
        element.get("disabled") is not None
        or element.get("aria-disabled", "").lower() == "true"
        or _DISABLED_CLASS.search(element.get("class", ""))
        or _NO_CLICKS.search(element.get("style", ""))
    )
