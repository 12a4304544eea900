"""The values that the whole grammar shares: the owner's locale, a phrase's slots, and doubt."""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from assistant.base.frozen import frozen
from assistant.base.settings import Settings

Parts = dict[str, Any]
"""What a phrase says, slot by slot. The grammar names the slots."""


class Unit(NamedTuple):
    name: Literal["minute", "day", "week", "month", "year"]
    size: int = 1


MINUTE, HOUR = Unit("minute"), Unit("minute", 60)
DAY, WEEK, FORTNIGHT = Unit("day"), Unit("week"), Unit("week", 2)
MONTH, QUARTER, YEAR = Unit("month"), Unit("month", 3), Unit("year")

LAST = -1
WORKDAYS = (0, 1, 2, 3, 4)


@frozen
class Locale:
    now: datetime
    """When the words were written. Aware, in the owner's zone."""
    languages: Sequence[str] = ("en", "de")
    date_order: Literal["DMY", "MDY"] | None = None
    or_then: datetime | None = None
    """If the time of writing is not known, it lies somewhere between `now` and this."""
    up_late: bool | None = None
    """Whether in the small hours the owner's "tomorrow" is the day that has begun, if we know."""
    means_later: bool | None = None
    """Whether the owner's "next Tuesday" is the later of its two days, if they have told us."""

    @classmethod
    def of(
        cls, settings: Settings, written: datetime, or_written: datetime | None = None
    ) -> "Locale":
        now, then = written.astimezone(settings.zone), or_written
        return cls(
            now, settings.languages, settings.date_order, then and then.astimezone(now.tzinfo)
        )


class Doubt(Exception):
    """Reading on would take a guess. Its text is for the owner: the cause and the fix."""


class TwoDays(Doubt):
    """People disagree on which day the words mean, as with "next Friday"."""

    def __init__(self, text: str, sooner: date, later: date) -> None:
        super().__init__(text)
        self.sooner, self.later = sooner, later


DayChoices = dict[date, dict[str, Any]]
"""Each day that can be meant, with the fields of the `Locale` that gives it."""


class WhichDay(Doubt):
    """Its text is a question that a day answers, as for a "tomorrow" from the small hours."""

    def __init__(self, question: str, days: DayChoices) -> None:
        super().__init__(question)
        self.days = days
