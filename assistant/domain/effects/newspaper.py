"""Making an edition of the newspaper, delivering it, and then telling Feedbin."""

from datetime import date
from typing import ClassVar

from assistant.domain.effects import Chore, Effect


class MakeNewspaper(Chore):
    """What is None follows the settings."""

    secrets: ClassVar[tuple[str, ...]] = ("FEEDBIN_PASSWORD",)

    kind: str = "make_newspaper"
    without: tuple[str, ...] = ()
    """Feeds to leave out, besides those that the settings exclude."""
    reports: bool | None = None
    images: bool | None = None
    by_mail: bool = False
    """Even if the settings name a folder."""


class DeliverEdition(Effect):
    """The EPUB lies in the request's run folder. No tool stages this."""

    kind: str = "deliver_edition"
    day: date
    number: int
    """Among the editions of its day."""
    contents: dict[str, int]
    """How many posts it holds, by the title of their feed."""
    posts: dict[str, tuple[str, ...]]
    """The ids that count as read once it has arrived, by source."""
    by_mail: bool


class MarkReadOnFeedbin(Chore):
    """For every post that was delivered, and that Feedbin has not yet been told of."""

    secrets: ClassVar[tuple[str, ...]] = ("FEEDBIN_PASSWORD",)

    kind: str = "mark_read_on_feedbin"
