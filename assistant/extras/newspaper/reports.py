"""The assistant's own reports, as posts."""

import re
from datetime import datetime, timedelta

from markdown_it import MarkdownIt

from assistant.domain.digest import digest
from assistant.extras.newspaper.posts import Feed, Post
from assistant.vault.names import WIKILINK, conflict_original, label_of, title_of
from assistant.vault.privacy import Whose, is_private
from assistant.vault.properties import read_properties
from assistant.vault.store import Vault

REPORTS = "reports"

_NAME = re.compile(r"(\d{4}-\d\d-\d\d) (.+)")
_LINK_OR_EMBED = re.compile(f"!?{WIKILINK.pattern}")
_CALLOUT = re.compile(r"^> \[!\w+\][+-]? ?(.*)", re.MULTILINE)


def weeks_reports(whose: Whose, now: datetime) -> dict[str, str]:
    """Titles by path. The day is the one in the name, since syncing changes a file's times."""
    settings, first_day = whose.settings, str(now.date() - timedelta(days=7))
    return {
        path: named[2]
        for path in reversed(Vault(settings.vault).notes(settings.paths.reports))
        if (named := _NAME.fullmatch(title_of(path)))
        and named[1] >= first_day
        and not (conflict_original(path) or is_private(whose, path))
    }


def read_report(vault: Vault, path: str, title: str) -> Post:
    _, body = read_properties(vault.read(path) or "")
    markdown = _CALLOUT.sub(r"> \1\n>", _LINK_OR_EMBED.sub(label_of, body))
    parser = MarkdownIt("js-default").disable("image")
    feed = Feed(url="", title="Your reports")
    return Post(
        source=REPORTS, id=digest(path), feed=feed, title=title, html=parser.render(markdown)
    )
