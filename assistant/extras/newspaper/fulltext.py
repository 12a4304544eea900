"""The whole text of a post that its feed has cut off."""

import re
from dataclasses import replace

from assistant.extras.newspaper.markup import text_of
from assistant.extras.newspaper.posts import Post
from assistant.web.errors import WebError
from assistant.web.fetching import Download
from assistant.web.reading import read

_TEASER_CHARACTERS = 600
_ENDING_CHARACTERS = 250
_PAGE_CHARACTERS = 3_000_000
_CUT = re.compile(
    r"(?:…|\.\.\.)\W*$|\[(?:…|\.\.\.)\]"
    r"|\b(?:read (?:more|on|the (?:rest|full))|(?:continue|keep) reading|weiterlesen|mehr lesen)\b",
    re.IGNORECASE,
)


def may_be_cut_off(post: Post) -> bool:
    text = text_of(post.html)
    is_suspect = len(text) < _TEASER_CHARACTERS or _CUT.search(text[-_ENDING_CHARACTERS:])
    return bool(post.link and is_suspect)


def completed(post: Post, page: Download) -> Post:
    """Unchanged if its page says no more than the feed did. Raises WebError."""
    article = _article(page) if "html" in (page.media_type or "html") else ""
    teaser, text = text_of(post.html), text_of(article)
    if len(text) <= len(teaser):
        return post
    # A comic, or a remark on someone else's page, is not in what the page gives.
    is_repeated = _letters(teaser)[:60] in _letters(text)
    loses_image = "<img" in post.html and "<img" not in article
    kept = "" if is_repeated and not loses_image else f"<div>{post.html}</div><hr>"
    return replace(post, html=kept + article)


def _article(page: Download) -> str:
    import trafilatura

    markup = read(replace(page, media_type="text/plain")).text[:_PAGE_CHARACTERS]
    try:
        article = trafilatura.extract(
            markup,
            url=page.url,
            output_format="html",
            include_comments=False,
            include_formatting=True,
            include_images=True,
            include_links=True,
        )
    except Exception:  # It raises nearly anything on a damaged page.
        raise WebError("The page is damaged.") from None
    # The title is printed from the feed.
    return re.sub(r"<h1>.*?</h1>", "", article or "", count=1, flags=re.DOTALL)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
