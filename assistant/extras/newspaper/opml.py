"""The feeds in a feed reader's export."""

import re
from pathlib import Path
from typing import Any

import lxml.etree

from assistant.domain.errors import AssistantError
from assistant.extras.newspaper.posts import Feed

# Exports and hand-edited files often hold one, and XML would end the address there.
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")


def read_opml(file: Path) -> list[Feed]:
    """A damaged file is refused whole, because a part of it would silently lose feeds."""
    try:
        data = file.read_bytes()
    except OSError as error:
        cause = f"{file} cannot be read: {error.strerror}."
        raise AssistantError(cause, fix="Correct newspaper.opml.") from None
    fix = "Mend it, or export it from your feed reader again."
    parser = lxml.etree.XMLParser(resolve_entities=False)
    try:
        root = lxml.etree.fromstring(_forgiven(data), parser)
    except lxml.etree.XMLSyntaxError as error:
        raise AssistantError(f"{file.name} is not valid OPML: {error.msg}.", fix=fix) from None
    outlines = (each for each in root.iter(lxml.etree.Element) if _get(each, "xmlurl"))
    if not (feeds := [_feed(outline) for outline in outlines]):
        raise AssistantError(f"{file.name} lists no feeds.", fix=fix)
    return feeds


def _forgiven(data: bytes) -> bytes:
    """Mends the two slips that XML does not forgive. The patterns would damage UTF-16."""
    return data if b"\0" in data else _BARE_AMPERSAND.sub(b"&amp;", data.lstrip())


def _feed(outline: Any) -> Feed:
    return Feed(
        url=re.sub("^feed://", "http://", _get(outline, "xmlurl")),
        title=_title(outline),
        site=_get(outline, "htmlurl"),
        folders=tuple(filter(None, map(_title, outline.iterancestors()))),
    )


def _title(outline: Any) -> str:
    return _get(outline, "text") or _get(outline, "title")


def _get(element: Any, name: str) -> str:
    return next((value.strip() for key, value in element.items() if key.lower() == name), "")
