"""The duties of the channels that are switched on. One that is off is not even imported."""

from collections.abc import Iterator

from assistant.config.settings import CHANNELS
from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    for name, channel in CHANNELS.items():
        if section := getattr(context.settings, name):
            yield from channel.module.duties(context, section, once=once)
