"""Parsing an RSS or Atom feed, for a watch and for the newspaper."""

import io
from typing import Any

import feedparser

from assistant.web.errors import WebError
from assistant.web.fetching import Download


def parse_feed(download: Download) -> Any:
    """As feedparser gives it, with the posts' HTML untouched. Raises WebError."""
    charset = f"; charset={download.charset}" if download.charset else ""
    headers = {"content-location": download.url, "content-type": f"application/xml{charset}"}
    try:
        # Given bytes, feedparser would try them as a file name.
        parsed = feedparser.parse(
            io.BytesIO(download.data),
            response_headers=headers,
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception:  # It raises nearly anything on a damaged feed.
        raise WebError("It is damaged, and cannot be read.") from None
    if not parsed.entries and (parsed.bozo or not parsed.get("version")):
        raise WebError("It is not an RSS or Atom feed, or a damaged one.")
    return parsed
