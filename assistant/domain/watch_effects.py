"""Effects on watchs."""

from typing import Literal

from assistant.domain.value import Value


class PutWatch(Value):
    kind: Literal["put_watch"] = "put_watch"


class WatchMet(Value):
    kind: Literal["watch_met"] = "watch_met"
