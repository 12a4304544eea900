"""Finding the unread posts. A source that fails is named, and the others go on."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import zip_longest

from assistant.config.newspaper import Newspaper
from assistant.domain.errors import AssistantError
from assistant.extras.newspaper.delivered import FEEDBIN, Delivered
from assistant.extras.newspaper.feedbin import Feedbin
from assistant.extras.newspaper.fetcher import Fetcher
from assistant.extras.newspaper.opml import read_opml
from assistant.extras.newspaper.posts import Feed, Post
from assistant.extras.newspaper.reports import REPORTS, read_report, weeks_reports
from assistant.extras.newspaper.syndication import read_feed
from assistant.vault.privacy import Whose
from assistant.vault.store import Vault


class Gathering:
    """It changes nothing, here or on Feedbin."""

    def __init__(self, whose: Whose, paper: Newspaper, delivered: Delivered, now: datetime) -> None:
        self.skipped: list[str] = []
        """One sentence for each source that failed."""
        self.answered = 0
        """How many sources could be read."""
        self.excluded_by: set[str] = set()
        """The entries of newspaper.exclude that matched a feed."""
        self._whose, self._paper, self._delivered, self._now = whose, paper, delivered, now
        self._settings = whose.settings
        self._fetcher = Fetcher(whose.settings.web.allow_hosts)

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
            feed, posts = await self._fetcher.get(listed.url, partial(read_feed, listed))
            self.answered += 1
            if not self._is_excluded(feed):
                unread = self._undelivered(feed.source, posts)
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
        if not self._paper.reports:
            return []
        posts = []
        for path, title in weeks_reports(self._whose, self._now).items():
            with self._skipping(f"the report “{title}”"):
                posts.append(read_report(Vault(self._settings.vault), path, title))
        return self._undelivered(REPORTS, posts)

    def _undelivered(self, source: str, posts: list[Post]) -> list[Post]:
        delivered = set(self._delivered.ids(source))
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
