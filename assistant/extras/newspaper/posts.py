"""Feeds and posts, whatever source they come from."""

import re
from datetime import UTC, datetime
from urllib.parse import urlsplit

from assistant.domain.digest import digest
from assistant.domain.value import Value
from assistant.domain.wording import shorten


class Feed(Value):
    url: str
    title: str = ""
    site: str = ""
    folders: tuple[str, ...] = ()

    @property
    def source(self) -> str:
        """Its name in the ledger. The address of a paid feed holds a token."""
        return digest(self.url)

    @property
    def name(self) -> str:
        return shorten(self.title, 80) or show_address(self.url)

    def is_called(self, words: str) -> bool:
        """Whole words, so that "Ars" leaves "Mars" alone."""
        wanted = re.escape(" ".join(words.casefold().split()))
        labels = (self.title, self.url, self.site, *self.folders)
        found = (re.search(rf"(?<!\w){wanted}(?!\w)", label.casefold()) for label in labels)
        return bool(wanted) and any(found)


class Post(Value):
    source: str
    id: str
    """Unique within the source."""
    feed: Feed
    title: str
    html: str
    link: str = ""
    base: str = ""
    """What the addresses in `html` are relative to."""
    author: str = ""
    published: datetime | None = None
    language: str = ""


def known_moment(timestamp: float) -> datetime | None:
    """Generators write the year 1, 1970 or 9999 for a date that they do not know."""
    return datetime.fromtimestamp(timestamp, UTC) if 10**8 < timestamp < 10**10 else None


def show_address(url: str) -> str:
    """Without the login and the query, where paid feeds keep their tokens."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "an invalid address"
    return shorten(parts.netloc.rpartition("@")[2] + parts.path, 60)
