"""Effects on watchs."""

from assistant.delivery.handlers.base import Handler
from assistant.domain.watch_effects import PutWatch, WatchMet


class PutWatchHandler(Handler[PutWatch]):
    pass


class WatchMetHandler(Handler[WatchMet]):
    pass
