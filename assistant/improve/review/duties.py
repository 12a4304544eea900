"""What the daemon runs of this package."""

from collections.abc import Iterator

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context) -> Iterator[Duty]:
    settings = context.settings
    if settings.review and settings.review.mode != "off" and settings.main_models:
        from assistant.improve.review.trigger import Trigger

        yield Trigger(context, settings.review)
