"""The one source of "now". Waits and backoffs use the monotonic clock, which never jumps."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

_FRESH = timedelta(minutes=10)
_BELIEVABLE = timedelta(days=7)


class Clock:
    """The machine's clock in the owner's zone, or one that was set and runs on from there."""

    def __init__(self, zone: ZoneInfo, set_to: datetime | None = None) -> None:
        self.zone = zone
        self._offset = set_to - datetime.now(UTC) if set_to else timedelta()

    def now(self) -> datetime:
        return (datetime.now(UTC) + self._offset).astimezone(self.zone)

    def written_at(self, stamp: datetime | None) -> datetime:
        """When words with this stamp were written, so that last night's "tomorrow" is today.

        A stamp from the future or from long ago comes from a wrong clock or a copied file.
        """
        now = self.now()
        if stamp is None or abs(datetime.now(UTC) - stamp) < _FRESH:
            return now
        return stamp.astimezone(self.zone) if now - _BELIEVABLE < stamp < now else now
