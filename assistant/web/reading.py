"""The readable text and the links of a page or a PDF. Each parser loads on first use."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urldefrag, urljoin

from assistant.domain.wording import shorten
from assistant.web.errors import WebError
from assistant.web.fetching import Download

_HTML_CHARACTERS = 3_000_000
_HTML_ELEMENTS = 15_000
"""Finding the main text takes time and memory for each. A long article has a few thousand."""
_LINKS = 500
# The parser would drop whatever follows a stray one.
_DOCUMENT_END = re.compile(r"</(?:html|body)\b[^<>]*>", re.IGNORECASE)
_TEXT_TYPES = re.compile(r"text/.*|application/(.*\+)?(json|xml)")


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    text: str
    links: dict[str, str] = field(default_factory=dict)
    """Labels by absolute address. Those in the main text come first."""


def read(download: Download) -> Page:
    """Raises WebError. It can take seconds of CPU time."""
    if download.data.startswith(b"%PDF-"):
        reader = _read_pdf
    elif "html" in download.media_type or not download.media_type:
        reader = _read_html
    elif _TEXT_TYPES.fullmatch(download.media_type):
        reader = _read_text
    else:
        raise WebError("It is not a web page, a PDF or text.")
    try:
        page = reader(download)
    except Exception:  # The parsers raise nearly anything on a damaged file.
        raise WebError("It is damaged or locked, and cannot be read.") from None
    if not (page.text.strip() or page.links):
        raise WebError("It has no text. It may be a scan, or need JavaScript.")
    return page


def html_tree(markup: str) -> Any:
    """Without comments. Even no markup at all gives a tree with a body."""
    import lxml.html

    # Without huge_tree, it stops reading after 256 tags that were never closed.
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    data = f"<html>{_DOCUMENT_END.sub('', markup)}".encode(errors="replace")
    return lxml.html.document_fromstring(data, parser, ensure_head_body=True)


def _read_text(download: Download) -> Page:
    return Page(download.url, "", download.text())


def _read_pdf(download: Download) -> Page:
    from assistant.web.pdf import MAX_PAGES, Pdf

    pdf = Pdf(download.data)
    if (text := pdf.text()) and pdf.pages > MAX_PAGES:
        text += f"\n\n[Only {MAX_PAGES} of {pdf.pages} pages were read.]"
    return Page(download.url, shorten(pdf.title(), 120), text)


def _read_html(download: Download) -> Page:
    from assistant.web.extractor import trafilatura

    tree = html_tree(download.text()[:_HTML_CHARACTERS])
    title, links = shorten(tree.findtext(".//title") or "", 120), _links(tree, download.url)
    for element in (surplus := list(tree.iter())[_HTML_ELEMENTS:]):
        element.getparent().remove(element)
    text = trafilatura.extract(tree, favor_recall=True) or trafilatura.html2txt(tree)
    cut = "\n\n[Only the start of the page was read.]" if surplus and text else ""
    return Page(download.url, title, text + cut, links)


def _links(tree: Any, url: str) -> dict[str, str]:
    links: dict[str, str] = {}
    main = tree.xpath("//a[@href][ancestor::main or ancestor::article or ancestor::p]")
    for anchor in (main + tree.xpath("//a[@href]"))[:_LINKS]:
        with suppress(ValueError):
            target = urldefrag(urljoin(url, anchor.get("href").strip())).url
            if target.startswith(("http://", "https://")) and target != url:
                links.setdefault(target, shorten(anchor.text_content(), 60))
    return links
