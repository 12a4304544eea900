"""What a reader of words is told about the owner, and how it says that it is not sure."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from assistant.config.settings import Settings


@dataclass(frozen=True)
class Locale:
    now: datetime
    """When the words were written. Aware, in the owner's zone."""
    languages: Sequence[str] = ("en", "de")
    date_order: Literal["DMY", "MDY"] | None = None

    @classmethod
    def of(cls, settings: Settings, written: datetime) -> "Locale":
        return cls(written.astimezone(settings.zone), settings.languages, settings.date_order)


class Doubt(Exception):
    """Reading on would take a guess. Its text is for the owner: the cause and the fix."""
