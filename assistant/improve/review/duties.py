"""What the daemon runs of this package."""

from collections.abc import Iterator

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    settings = context.settings
    has_model = any("main" in model.roles for model in settings.models)
    if settings.review and settings.review.mode != "off" and has_model:
        from assistant.improve.review.trigger import Trigger

        yield Trigger(context, settings.review)
