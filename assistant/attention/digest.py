"""The digest."""

from datetime import datetime

from assistant.duty import Duty


class Digest(Duty):
    name = "Digest"

    def tend(self, now: datetime) -> float | None:
        return None
