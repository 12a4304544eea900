"""What the rules are told about the owner, and how they say that they are not sure."""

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


@dataclass(frozen=True)
class Unclear:
    """The words are one of our phrases, but answering them would take a guess."""

    reason: str
    """For the owner: the cause and the fix."""


class Doubt(Exception):
    """Carries the reason for an `Unclear` out of a rule. It never leaves this package."""
