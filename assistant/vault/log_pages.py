"""The monthly log's pages, and the block ids by which a request's entries are found in them."""

from collections.abc import Iterator
from datetime import datetime
from itertools import count

from assistant.config.settings import Settings


def log_pages(settings: Settings, received: datetime) -> Iterator[str]:
    """The paths for that month, without end. A page is begun when the one before is full."""
    month = f"{settings.paths.log}/{received.astimezone(settings.zone):%Y-%m}"
    yield f"{month}.md"
    yield from (f"{month} ({page}).md" for page in count(2))


def block_prefix(request: str) -> str:
    return f"^{request}-"
