"""What the daemon runs of this package. It loads only what the settings ask for."""

from collections.abc import Iterator

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    if context.settings.calendar.serve and not once:
        from assistant.publishing.serving import Serving

        yield Serving(context)
    if context.settings.calendar.is_pushed:
        from assistant.publishing.pushing import Pushing

        yield Pushing(context)
