"""The Tasks plugin's recurrence rules, such as "every 2 weeks on Monday when done"."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time
from typing import Literal

from dateutil import rrule
from dateutil.relativedelta import relativedelta

_UNITS: dict[str, Literal[0, 1, 2, 3]] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_RULE = re.compile(
    r"every (?:(?:(?P<count>[1-9]\d{0,2}|other) )?(?P<unit>day|week|month|year)s?\b)?"
    r"(?P<days>[a-z0-9, ]*?)(?P<when_done> when done)?"
)


@dataclass
class Recurrence:
    unit: str = ""
    interval: int = 1
    when_done: bool = False
    """Counts from the day of the tick instead of from the task's date."""
    weekdays: list[rrule.weekday] = field(default_factory=list)
    days: list[int] = field(default_factory=list)
    months: list[int] = field(default_factory=list)

    def after(self, day: date) -> date | None:
        """None if no such day comes, as for every February on the 30th."""
        start = datetime.combine(day, time())
        try:
            if not (self.weekdays or self.days or self.months):
                # Unlike a calendar rule, this goes from 31 January to the end of February.
                months = self.interval * {"month": 1, "year": 12}.get(self.unit, 0)
                days = self.interval * {"day": 1, "week": 7}.get(self.unit, 0)
                return day + relativedelta(months=months, days=days)
            following = rrule.rrule(
                _UNITS[self.unit],
                dtstart=start,
                interval=self.interval,
                byweekday=self.weekdays or None,
                bymonthday=self.days or None,
                bymonth=self.months or None,
            ).after(start)
        except (ValueError, OverflowError):
            return None
        return following.date() if following else None


def read_recurrence(words: str) -> Recurrence | None:
    """None unless every word is understood."""
    found = _RULE.fullmatch(" ".join(words.lower().split()))
    if not found:
        return None
    count = (found["count"] or "1").replace("other", "2")
    rule = Recurrence(found["unit"] or "", int(count), bool(found["when_done"]))
    if not _read_days(rule, found["days"]):
        return None
    if not rule.unit and (rule.months or rule.weekdays):
        numbered = any(weekday.n for weekday in rule.weekdays)
        rule.unit = "month" if rule.months or numbered else "week"
    return rule if rule.unit else None


def _read_days(rule: Recurrence, text: str) -> bool:
    """A number waits for the next word: before a weekday it counts those, otherwise days."""
    number = 0
    for word in re.findall(r"\w+|,", text):
        if word == "last":
            number = -(number or 1)
        elif (weekday := _position(word, _WEEKDAYS)) is not None:
            if abs(number) > 5:
                return False
            rule.weekdays.append(rrule.weekday(weekday, number or None))
            number = 0
        else:
            rule.days += [number] if number else []
            number = _ordinal(word)
            if (month := _position(word, _MONTHS)) is not None:
                rule.months.append(month + 1)
            elif word in ("weekday", "weekdays"):
                rule.weekdays += map(rrule.weekday, range(5))
            elif not number and word not in ("on", "the", "and", "in", "day", ","):
                return False
    rule.days += [number] if number else []
    return True


def _ordinal(word: str) -> int:
    found = re.fullmatch(r"([12]?\d|3[01])(?:st|nd|rd|th)?", word)
    return int(found[1]) if found else _ORDINALS.get(word, 0)


def _position(word: str, names: tuple[str, ...]) -> int | None:
    spellings = ((name, name[:3], name + "s") for name in names)
    return next((index for index, each in enumerate(spellings) if word in each), None)
