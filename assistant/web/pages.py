"""What a download holds: its text, structured data and links. Each parser loads on first use."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import field
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

from assistant.base.frozen import frozen
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.base.text import paragraphs, shorten
from assistant.documents import Document, Reader, Unreadable
from assistant.documents.document import name_pages
from assistant.documents.kinds import has_signature
from assistant.web.client import WebError
from assistant.web.fetch import Download
from assistant.web.reading_order import has_price, main_first
from assistant.web.structured import RESTLESS, article_bodies, data_lines, script_prices
from assistant.web.visible import lines_of, walk

_LINKS = 500
# The parser would drop whatever follows a stray one.
_DOCUMENT_END = regex(r"</(?:html|body)\b[^<>]*>", re.IGNORECASE)
# The parser compares each attribute of a tag with all those before it.
_CROWDED_TAG = regex(r"<(?=[a-zA-Z](?>[^\s<>\"']*+(?:\"[^\"<]*+\"|'[^'<]*+'|\s)\s*+){1000})")
_TOO_DEEP = "The rest of the page, whose elements are nested too deeply"
_NO_TEXT = "It has no text. It may be a scan, or need JavaScript."
_OCR_SECONDS = 60
_NUMBER, _NO_DIGIT = regex(r"\d(?>[.,]?\d)*+"), regex(r"[.,]00?$|\D")
_PAGE_MARK = regex(r"^\[page (\d{1,6})]$", re.MULTILINE)


@frozen
class Page:
    url: str
    title: str
    text: str
    links: dict[str, str] = field(default_factory=dict)
    """Labels by absolute address. Those in the main text come first."""
    unread: list[str] = field(default_factory=list)
    """What could not be read of a file, and why. The text says it too."""
    data: list[str] = field(default_factory=list)
    """Its structured data, such as "Price: 49.90 EUR (Kettle)". The text has these lines too."""
    has_more_links: bool = False

    def pages_in(self, start: int, end: int) -> set[int]:
        """The numbers of a file's pages that this stretch of the text touches."""
        marks = [(mark.start(), int(mark[1])) for mark in _PAGE_MARK.finditer(self.text, 0, end)]
        begun = [number for at, number in marks if at <= start][-1:]
        return {*begun, *(number for at, number in marks if at > start)}


def is_web_page(download: Download) -> bool:
    """Servers call other files HTML too."""
    return "html" in (download.media_type or "html") and not has_signature(download.data)


def read_page(download: Download, home: Home | None = None) -> Page:
    """All of a page, with its main text first. Raises WebError. It can take seconds of CPU time.

    Scans are read only with a `home`, which keeps the reading for the next time.
    """
    page = _read_html(download, _by_weight) if is_web_page(download) else _read_file(download, home)
    if not (page.text.strip() or page.links):
        raise WebError(_NO_TEXT)
    return page


def read_whole(download: Download, targets: bool = False) -> Page:
    """The same lines in the page's own order, without navigation, for comparing two visits.

    With `targets`, each link is followed by its address. Raises WebError.
    """

    def in_order(tree: Any, data: list[str]) -> str:
        lines, _ = lines_of(tree, _base(tree, download.url) if targets else None)
        steady = [each for each in data if not each.startswith(RESTLESS)]
        return "\n".join([*steady, *(line.text for line in lines if not line.is_navigation)])

    page = _read_html(download, in_order) if is_web_page(download) else _read_file(download, None)
    if not page.text.strip():
        raise WebError(_NO_TEXT)
    return page


def html_tree(markup: str) -> Any:
    """Without comments. Even no markup at all gives a tree with a body."""
    import lxml.etree
    import lxml.html

    # Without huge_tree, it stops reading after 256 tags that were never closed.
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Its own look-up, which tells forms from other elements, calls Python for each element.
    parser.set_element_class_lookup(lxml.etree.ElementDefaultClassLookup(lxml.html.HtmlElement))
    markup = _CROWDED_TAG.sub("&lt;", _DOCUMENT_END.sub("", markup))
    data = f"<html>{markup}".encode(errors="replace")
    return lxml.html.document_fromstring(data, parser, ensure_head_body=True)


def _read_file(download: Download, home: Home | None) -> Page:
    name = unquote(urlsplit(download.url).path).rpartition("/")[2]
    charset = f"; charset={download.charset}" if download.charset else ""
    try:
        with Reader(home, ocr_seconds=_OCR_SECONDS if home else 0) as reader:
            document = reader.read(download.data, name, download.media_type + charset)
    except Unreadable as cause:
        raise WebError(f"It cannot be read ({cause}).") from None
    text = paragraphs(*map(_with_places, document.walk()))
    has_text = any(each.text.strip() for each in document.walk())
    unread = [gap for each in document.walk() for gap in _gaps(each)]
    return Page(download.url, shorten(document.title, 120), text if has_text else "", unread=unread)


def _gaps(document: Document) -> list[str]:
    scans = [f"{name_pages(document.scans)} ({document.why_scans})"] if document.scans else []
    return [*document.unread, *scans]


def _with_places(document: Document) -> str:
    has_several = len(document.sections) + len(document.scans) > 1
    texts = [
        f"[{each.place}]\n{each.text}" if each.place and has_several else each.text
        for each in document.sections
    ]
    return paragraphs(*(f"[Could not be read: {each}]" for each in _gaps(document)), *texts)


def _read_html(download: Download, arrange: Callable[[Any, list[str]], str]) -> Page:
    try:
        tree = html_tree(download.text())
        errors = tree.getroottree().parser.error_log
        unread = [_TOO_DEEP] if any("depth" in each.message for each in errors) else []
        title, data = shorten(tree.findtext(".//title") or "", 120), data_lines(tree)
        links = _links(tree, download.url)
        text = arrange(tree, data)
    except Exception:  # The parsers raise nearly anything on a damaged page.
        raise WebError("It is damaged, and cannot be read.") from None
    text = paragraphs(*(f"[Could not be read: {each}]" for each in unread), text)
    first = dict(islice(links.items(), _LINKS))
    return Page(download.url, title, text, first, unread, data, len(links) > _LINKS)


def _by_weight(tree: Any, data: list[str]) -> str:
    prices, articles = script_prices(tree), article_bodies(tree)
    lines, hidden = lines_of(tree)
    shown = "\n".join(line.text for line in lines)
    if prices and not has_price("\n".join(data)):
        digits = {_NO_DIGIT.sub("", number) for number in set(_NUMBER.findall(shown))}
        if not any(_NO_DIGIT.sub("", price) in digits for price in prices):
            data = [*data, *prices.values()]
    hidden += [article for article in articles if len(article) > len(shown)]
    return main_first(tree, lines, data, hidden)


def _base(tree: Any, url: str) -> str:
    with suppress(ValueError):
        return urljoin(url, next((each.get("href", "") for each in tree.iter("base")), ""))
    return url


def _links(tree: Any, url: str) -> dict[str, str]:
    base, depth = _base(tree, url), 0
    main, others = dict[str, Any](), dict[str, Any]()
    for event, element in walk(tree, ("start", "end"), ("a", "main", "article", "p")):
        if element.tag != "a":
            depth += 1 if event == "start" else -1
        elif event == "start" and (href := element.get("href")):
            (main if depth else others).setdefault(href, element)
    links: dict[str, str] = {}
    for href, anchor in chain(main.items(), others.items()):
        if len(links) > _LINKS:
            break
        with suppress(ValueError):
            target = urldefrag(urljoin(base, href.strip())).url
            if target.startswith(("http://", "https://")) and target != url:
                label = "".join(text[:500] for text in islice(anchor.itertext(), 30))
                links.setdefault(target, shorten(label, 60))
    return links
