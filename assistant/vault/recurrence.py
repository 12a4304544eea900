"""The Tasks plugin's recurrence rules, such as "every 2 weeks on Monday when done".

We read more wordings than the plugin does. So a rule that we write goes through `tasks_rule`.
"""

import re
from calendar import monthrange
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Literal

from dateutil import rrule
from dateutil.relativedelta import relativedelta

from assistant.base.errors import UsageError
from assistant.base.patterns import regex
from assistant.base.words import MONTHS, WEEKDAYS

_UNITS: dict[str, Literal[0, 1, 2, 3]] = {
    "day": rrule.DAILY,
    "week": rrule.WEEKLY,
    "month": rrule.MONTHLY,
    "year": rrule.YEARLY,
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_RULE = regex(
    r"every (?:(?:(?P<count>[1-9]\d{0,2}|other) )?(?P<unit>day|week|month|year)s?\b)?"
    r"(?P<days>[a-z0-9, ]*?)(?P<monthly> of (?:the|each|every) month)?(?P<when_done> when done)?"
)
_ANY_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)})"
_BY_WEEKDAYS = regex(rf"every {_ANY_WEEKDAY}(?:, {_ANY_WEEKDAY})*(?: when done)?", re.I | re.A)
_EVERY_NTH = regex(r"every (?:[2-5](?:nd|rd|th)?|second|third|fourth) \w+(?: when done)?")
_LEAP_YEAR = 2028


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


def first_due(words: str, today: date) -> date | None:
    """The plugin repeats only a task that has a date. The rule's interval counts from this one."""
    rule = read_recurrence(words)
    if rule and (rule.weekdays or rule.days or rule.months):
        if not (rule.weekdays or rule.days):
            rule.days = [1]
        return replace(rule, interval=1).after(today - timedelta(days=1))
    return today


def tasks_rule(words: str) -> str:
    """The rule as the plugin reads it. Raises UsageError if that would take a guess."""
    words = " ".join(words.split())
    if _BY_WEEKDAYS.fullmatch(words):
        return words
    rule = read_recurrence(words)
    if rule and rule.weekdays and _EVERY_NTH.fullmatch(words.lower()):
        day, number = WEEKDAYS[rule.weekdays[0].weekday].title(), rule.weekdays[0].n
        raise UsageError(
            f"“{words}” can count weeks, or the days of a month.",
            fix=f"Write “every {number} weeks on {day}”"
            f" or “every month on the {_nth(number)} {day}”.",
        )
    if not (rule and _is_expressible(rule)):
        raise UsageError(
            f"The Tasks plugin cannot repeat “{words}”.",
            fix="Write it like “every 2 weeks on Monday”, “every month on the last Friday”"
            " or “every March on the 4th”.",
        )
    return _in_words(rule) + (" when done" if rule.when_done else "")


def _is_expressible(rule: Recurrence) -> bool:
    """The plugin's parser skips what it does not know, so a rule that it takes can still be off."""
    counted = {bool(weekday.n) for weekday in rule.weekdays}
    if len(counted) + bool(rule.days) > 1:  # "The 1st and 3rd Tuesday" has a day and a weekday.
        return False
    if rule.months:
        longest = max(monthrange(_LEAP_YEAR, month)[1] for month in rule.months)
        exist = all(abs(day) <= longest for day in rule.days)
        return exist and rule.interval == 1 and rule.unit in ("month", "year")
    if rule.days or True in counted:
        return rule.unit == "month"
    return rule.unit == "week" or not counted


def _in_words(rule: Recurrence) -> str:
    if rule.months:
        every = ", ".join(MONTHS[month - 1].title() for month in rule.months)
    elif rule.interval > 1:
        every = f"{rule.interval} {rule.unit}s"
    elif rule.weekdays == [*map(rrule.weekday, range(5))]:
        return "every weekday"
    else:
        every = rule.unit
    days = [_nth(day) for day in rule.days]
    days += [f"{_nth(day.n)} {WEEKDAYS[day.weekday].title()}".strip() for day in rule.weekdays]
    on = "on the" if rule.days or any(day.n for day in rule.weekdays) else "on"
    return f"every {every} {on} {', '.join(days)}" if days else f"every {every}"


def _nth(number: int | None) -> str:
    if not number:
        return ""
    if number < 0:
        return "last" if number == -1 else f"{_nth(-number)} last"
    endings = {} if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def read_recurrence(words: str) -> Recurrence | None:
    """None unless every word is understood."""
    words = " ".join(words.lower().split())
    found = _RULE.fullmatch(re.sub(rf"^every other (?={_ANY_WEEKDAY})", "every 2 weeks ", words))
    if not found or (found["unit"] and found["monthly"]):
        return None
    unit = "month" if found["monthly"] else found["unit"] or ""
    count = (found["count"] or "1").replace("other", "2")
    rule = Recurrence(unit, int(count), bool(found["when_done"]))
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
        elif (weekday := _position(word, WEEKDAYS)) is not None:
            if abs(number) > 5:
                return False
            rule.weekdays.append(rrule.weekday(weekday, number or None))
            number = 0
        else:
            rule.days += [number] if number else []
            number = _ordinal(word)
            if (month := _position(word, MONTHS)) is not None:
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
