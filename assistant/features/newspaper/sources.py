"""Where posts come from: feeds, an OPML file, Feedbin and our own reports."""

import asyncio
import re
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime, timedelta
from html import unescape
from http import HTTPStatus
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeVar

import lxml.etree
from markdown_it import MarkdownIt

from assistant.base.errors import AssistantError
from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.base.values import Value, decode
from assistant.features.newspaper.effects import FEEDBIN, REMEMBERED_PER_SOURCE, Delivered
from assistant.features.newspaper.posts import Feed, Post
from assistant.features.newspaper.settings import NewspaperSettings
from assistant.vault.conflicts import conflict_original
from assistant.vault.links import LINK_OR_EMBED, label_of
from assistant.vault.names import title_of
from assistant.vault.privacy import Installation, is_private
from assistant.vault.properties import read_properties
from assistant.vault.store import Vault
from assistant.web.client import Unreachable, request_async
from assistant.web.feeds import Entry, known_moment, read_feed, sift, xml_safe
from assistant.web.fetch import Download, fetch
from assistant.web.visitor import Visitor

T = TypeVar("T")

AT_ONCE = 8

_REPORTS = "reports"
# Exports and hand-edited files often hold one, and XML would end the address there.
_BARE_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_REPORT_NAME = regex(r"(\d{4}-\d\d-\d\d) (.+)")
_CALLOUT = regex(r"^> \[!\w+\][+-]? ?(.*)", re.MULTILINE)
# Feedbin allows 100, but that many long posts can pass the limit on one response.
_ENTRIES_PER_CALL = 50
_MARKS_PER_CALL = 1000
_SECONDS = 60


class Gathering:
    """Finds the unread posts, and changes nothing. If a source fails, the others go on."""

    def __init__(
        self, whose: Installation, paper: NewspaperSettings, delivered: Delivered, now: datetime
    ) -> None:
        self.skipped: list[str] = []
        """One sentence for each source that failed."""
        self.answered = 0
        """How many sources could be read."""
        self.excluded_by: set[str] = set()
        """The entries of newspaper.exclude that matched a feed."""
        self.read: dict[str, list[str]] = {}
        """By source, the ids of the delivered posts, as their feeds have them now."""
        self._whose, self._paper, self._delivered, self._now = whose, paper, delivered, now
        self._fetcher = Fetcher(Visitor.of(whose.settings))

    async def unread(self, feedbin_password: str | None) -> list[Post]:
        """The latest of each feed first, in turns, so that a busy feed crowds out no other."""
        sources = [*map(self._from_feed, self._listed()), self._from_feedbin(feedbin_password)]
        by_feed: dict[Feed, list[Post]] = {}
        for posts in (self._reports(), *await asyncio.gather(*sources)):
            for post in posts:
                by_feed.setdefault(post.feed, []).append(post)
        return [post for turn in zip_longest(*by_feed.values()) for post in turn if post]

    def _listed(self) -> list[Feed]:
        feeds = [Feed(url=url) for url in self._paper.feeds]
        if self._paper.opml:
            with self._skipping("the OPML file"):
                feeds += read_opml(self._paper.opml)
        # A feed in two folders is left out if either of them is.
        excluded = {feed.url for feed in feeds if self._is_excluded(feed)}
        return [*{feed.url: feed for feed in feeds if feed.url not in excluded}.values()]

    async def _from_feed(self, listed: Feed) -> list[Post]:
        with self._skipping(f"the feed “{listed.name}”"):
            contents = await self._fetcher.get(listed.url, read_feed)
            self.answered += 1
            title, site = listed.title or contents.title, listed.site or contents.site
            if not self._is_excluded(feed := replace(listed, title=title, site=site)):
                entries = contents.entries[: REMEMBERED_PER_SOURCE // 2]
                new, self.read[feed.source] = await asyncio.to_thread(
                    sift, entries, self._delivered.ids(feed.source)
                )
                unread = (_post(feed, entry, contents.language) for entry in new)
                return self._latest(filter(self._is_recent, unread))
        return []

    async def _from_feedbin(self, password: str | None) -> list[Post]:
        if not self._paper.feedbin_username:
            return []
        posts: list[Post] = []
        with self._skipping("Feedbin"):
            feedbin = Feedbin(self._paper, password)
            feeds = await feedbin.feeds()
            excluded = set(filter(self._is_excluded, feeds.values()))
            unmarked = set(self._delivered.ids(FEEDBIN))
            async for post in feedbin.unread(feeds):
                if post.feed not in excluded and post.id not in unmarked and self._is_recent(post):
                    posts.append(post)
                if len(posts) > self._paper.max_posts:
                    break
            self.answered += 1
        return self._latest(posts)

    def _reports(self) -> list[Post]:
        """The week's, by the day in their names, since syncing changes a file's times."""
        settings, first_day = self._whose.settings, str(self._now.date() - timedelta(days=7))
        vault, posts = Vault(settings.vault), []
        for path in reversed(vault.notes(settings.paths.reports) if self._paper.reports else []):
            named = _REPORT_NAME.fullmatch(title_of(path))
            is_wanted = named and named[1] >= first_day and not conflict_original(path)
            if named and is_wanted and not is_private(self._whose, path):
                with self._skipping(f"the report “{named[2]}”"):
                    posts.append(_report(vault, path, named[2]))
        delivered = set(self._delivered.ids(_REPORTS))
        return [post for post in posts if post.id not in delivered]

    def _latest(self, posts: Iterable[Post]) -> list[Post]:
        """One more than an edition takes, which tells that some are left."""
        ordered = sorted(posts, key=lambda post: post.published or self._now, reverse=True)
        return ordered[: self._paper.max_posts + 1]

    def _is_recent(self, post: Post) -> bool:
        days = self._paper.max_age_days
        return not (days and post.published) or (self._now - post.published).days < days

    def _is_excluded(self, feed: Feed) -> bool:
        met = set(filter(feed.is_called, self._paper.exclude))
        self.excluded_by |= met
        return bool(met)

    @contextmanager
    def _skipping(self, what: str) -> Iterator[None]:
        try:
            yield
        except AssistantError as error:
            self.skipped.append(f"Skipped {what}: {error}")


class Fetcher:
    """Many fetches under the address rules, at a pace that a small machine can keep."""

    def __init__(self, visitor: Visitor) -> None:
        self._visitor = visitor
        self._slots = asyncio.Semaphore(AT_ONCE)
        self._reading = asyncio.Lock()

    async def get(self, url: str, read: Callable[[Download], T]) -> T:
        """Raises WebError."""
        async with self._slots:
            download = await fetch(url, self._visitor)
            # One at a time bounds the memory, and a thread keeps the other fetches in time.
            async with self._reading:
                return await asyncio.to_thread(read, download)


def read_opml(file: Path) -> list[Feed]:
    """A damaged file is refused whole, because a part of it would silently lose feeds."""
    try:
        data = file.read_bytes()
    except OSError as error:
        cause = f"{file} cannot be read: {error.strerror}."
        raise AssistantError(cause, fix="Correct newspaper.opml.") from None
    fix = "Mend it, or export it from your feed reader again."
    if b"\0" not in data:  # Mending these two slips would damage UTF-16.
        data = _BARE_AMPERSAND.sub(b"&amp;", data.lstrip())
    try:
        root = lxml.etree.fromstring(data, lxml.etree.XMLParser(resolve_entities=False))
    except lxml.etree.XMLSyntaxError as error:
        raise AssistantError(f"{file.name} is not valid OPML: {error.msg}.", fix=fix) from None
    outlines = (each for each in root.iter(lxml.etree.Element) if _get(each, "xmlurl"))
    if not (feeds := [_feed(outline) for outline in outlines]):
        raise AssistantError(f"{file.name} lists no feeds.", fix=fix)
    return feeds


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


def _report(vault: Vault, path: str, title: str) -> Post:
    _, body = read_properties(vault.read(path) or "")
    markdown = _CALLOUT.sub(r"> \1\n>", LINK_OR_EMBED.sub(label_of, body))
    html = MarkdownIt("js-default").disable("image").render(markdown)
    feed = Feed(url="", title="Your reports")
    return Post(source=_REPORTS, id=digest(path), feed=feed, title=title, html=html)


def _post(feed: Feed, entry: Entry, language: str) -> Post:
    return Post(
        source=feed.source,
        id=entry.id,
        feed=feed,
        title=entry.title,
        html=entry.html,
        link=entry.link,
        base=entry.base,
        author=entry.author,
        published=entry.published or entry.updated,
        language=language,
    )


class _Subscription(Value):
    feed_id: int
    feed_url: str
    title: str | None = None
    site_url: str | None = None


class _Entry(Value):
    id: int
    feed_id: int
    title: str | None = None
    url: str | None = None
    author: str | None = None
    content: str | None = None
    summary: str | None = None
    published: datetime | None = None


class Feedbin:
    """Version 2 of its API. The login follows no redirect. Every method raises AssistantError."""

    def __init__(self, settings: NewspaperSettings, password: str | None) -> None:
        if not (settings.feedbin_username and password):
            fix = "Set newspaper.feedbin_username, and put FEEDBIN_PASSWORD in secrets.env."
            raise AssistantError("There is no login.", fix=fix)
        self._url = settings.feedbin_url
        self._login = (settings.feedbin_username, password)

    async def feeds(self) -> dict[int, Feed]:
        return {
            each.feed_id: Feed(url=each.feed_url, title=each.title or "", site=each.site_url or "")
            for each in await self._call(list[_Subscription], "GET", "subscriptions")
        }

    async def unread(self, feeds: dict[int, Feed]) -> AsyncIterator[Post]:
        """The latest first, fetched only as far as they are asked for."""
        ids = sorted(await self._call(list[int], "GET", "unread_entries"), reverse=True)
        for start in range(0, len(ids), _ENTRIES_PER_CALL):
            wanted = ",".join(map(str, ids[start : start + _ENTRIES_PER_CALL]))
            for entry in await self._call(list[_Entry], "GET", "entries", params={"ids": wanted}):
                yield _feedbin_post(
                    entry, feeds.get(entry.feed_id) or Feed(url="", title="Feedbin")
                )

    async def mark_read(self, delivered: Delivered) -> None:
        while ids := delivered.ids(FEEDBIN)[:_MARKS_PER_CALL]:
            body = {"unread_entries": [int(id) for id in ids]}
            await self._call(list[int], "DELETE", "unread_entries", json=body)
            delivered.forget(FEEDBIN, set(ids))

    async def _call(self, kind: type[T], method: str, name: str, **options: Any) -> T:
        url = f"{self._url}/{name}.json"
        headers = {"Content-Type": "application/json; charset=utf-8"}
        try:
            async with asyncio.timeout(_SECONDS):
                response = await request_async(
                    method, url, seconds=_SECONDS, auth=self._login, headers=headers, **options
                )
            if response.status == HTTPStatus.UNAUTHORIZED:
                fix = "Check newspaper.feedbin_username and FEEDBIN_PASSWORD."
                raise AssistantError("It refused the login.", fix=fix)
            if response.status != HTTPStatus.OK:
                raise AssistantError(f"It answered with HTTP {response.status}.")
            return decode(kind, response.content)
        except TimeoutError:
            raise AssistantError(f"It gave no answer in {_SECONDS} seconds.") from None
        except Unreachable as error:
            raise AssistantError(f"It gave no answer ({error.reason}).") from None
        except ValueError:
            fix = "Check newspaper.feedbin_url."
            raise AssistantError("Its answer cannot be understood.", fix=fix) from None


def _feedbin_post(entry: _Entry, feed: Feed) -> Post:
    return Post(
        source=FEEDBIN,
        id=str(entry.id),
        feed=feed,
        title=xml_safe(unescape(entry.title or "")),
        html=entry.content or entry.summary or "",
        link=entry.url or "",
        base=entry.url or "",
        author=entry.author or "",
        published=known_moment(entry.published.timestamp()) if entry.published else None,
    )
