from datetime import datetime

from assistant.context import Context
from assistant.duty import Duty


class SyncClient(Duty):
    name = "Sync"

    def __init__(self, context: Context, *, once: bool) -> None:
        super().__init__(context)

    def tend(self, now: datetime) -> float | None:
        return None

    def is_fresh(self) -> bool:
        return False
