"""Turns the words that people use into a repeat rule, and a rule into English."""

import re
from collections.abc import Iterable
from itertools import product

from calendars.clock import CalendarError
from calendars.recurrence import WEEKDAYS, Rule, join_rule, read_rule, split_rule

_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_GERMAN_DAYS = ("montag", "dienstag", "mittwoch", "donnerstag", "freitag", "samstag", "sonntag")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_WORKING_DAYS = tuple((day, 0) for day in range(5))

# Every spelling is first reduced to a token: FREQ and BYDAY values, numbers, a few keywords.
_SPELLINGS = {
    "": r"every|each|on|the|and|of|jede[nrs]?|alle|am|und|im|des",
    "HOURLY": r"hourly|hours?|stündlich|stunden?",
    "DAILY": r"daily|days?|täglich|tage?",
    "WEEKLY": r"weekly|weeks?|wöchentlich|wochen?",
    "MONTHLY": r"monthly|months?|monatlich|monat[es]?",
    "YEARLY": r"yearly|annually|years?|jährlich|jahre?",
    "2 WEEKLY": r"fortnight(ly)?|biweekly|zweiwöchentlich|vierzehntägig|14-tägig",
    "3 MONTHLY": r"quarter(ly)?|vierteljährlich|quartal",
    "6 MONTHLY": r"halbjährlich",
    "MO TU WE TH FR": r"weekdays?|workdays?|werktags?|wochentags?|mo(n|nday)?[-–]fr(i|iday)?",
    "SA SU": r"weekends?|wochenenden?",
    "1": r"one|first|erste[nrs]?",
    "2": r"two|other|second|zwei|zweite[nrs]?",
    "3": r"three|third|drei|dritte[nrs]?",
    "4": r"four|fourth|vier|vierte[nrs]?",
    "5": r"five|fifth|fünf|fünfte[nrs]?",
    "6": r"six|sixth|sechs|sechste[nrs]?",
    "-1": r"last|letzte[nrs]?",
    "UNTIL": r"until|bis",
    "TIMES": r"times?|mal",
} | {
    code: f"{english.lower()}s?|{english[:3].lower()}|{german}s?"
    for code, english, german in zip(WEEKDAYS, _DAYS, _GERMAN_DAYS, strict=True)
}
_DAY_LIST = rf"(?P<BYDAY>(?:(?:{'|'.join(WEEKDAYS)}) )+)"
_NTH_DAY = rf"(?P<BYDAY>(?:-1|[1-5]) (?:{'|'.join(WEEKDAYS)}) )"
_EVERY = r"(?:(?P<INTERVAL>\d+) )?"
_ENDING = r"(?:UNTIL (?P<UNTIL>\d{8}) |(?P<COUNT>\d+) TIMES )?"
_SHAPES = (
    rf"{_EVERY}(?P<FREQ>{'|'.join(_UNITS)}) ",
    rf"{_EVERY}WEEKLY {_DAY_LIST}",
    rf"(?!1 ){_EVERY}{_DAY_LIST}",  # "every first Monday" is not weekly
    rf"{_EVERY}(?P<FREQ>MONTHLY) {_NTH_DAY}",
    rf"{_NTH_DAY}(?P<FREQ>MONTHLY) ",
    rf"{_EVERY}(?P<FREQ>MONTHLY) (?P<BYMONTHDAY>-1|\d+) (?:DAILY )?",
    r"(?P<BYMONTHDAY>-1|\d+) (?:DAILY )(?P<FREQ>MONTHLY) ",
)


def parse_rule(text: str) -> str:
    """A checked RRULE from an RRULE, or from words such as "every 2 weeks" or "täglich"."""
    rule = join_rule(split_rule(text) if "=" in text else _parts_from_words(text))
    read_rule(rule)
    return rule


def _parts_from_words(text: str) -> dict[str, str]:
    words = text.lower().replace(",", " ").split()
    tokens = "".join(f"{token} " for token in map(_token, words) if token)
    for shape in _SHAPES:
        if found := re.fullmatch(shape + _ENDING, tokens):
            parts = {name: value for name, value in found.groupdict().items() if value}
            if days := parts.get("BYDAY", "").split():
                parts["BYDAY"] = ",".join(days) if days[0] in WEEKDAYS else "".join(days)
            return {"FREQ": "WEEKLY"} | parts
    raise CalendarError(
        f"{text[:100]!r} is not a repetition that I know. Try daily, every weekday, "
        "every 2 weeks on Tuesday, monthly, yearly, or an RRULE."
    )


def _token(word: str) -> str:
    if number := re.fullmatch(r"([0-9]+)(st|nd|rd|th|\.)?", word):
        return number[1]
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", word):
        return word.replace("-", "")
    return next((token for token, form in _SPELLINGS.items() if re.fullmatch(form, word)), "?")


def describe_rule(rrule: str) -> str:
    """The rule in short English, such as "every 2 weeks on Tuesday"."""
    rule = read_rule(rrule)
    text = " ".join(filter(None, [_how_often(rule), *_narrowing(rule)]))
    if rule.until:
        text += f" until {rule.until.year}-{rule.until:%m-%d}"
    if rule.count:
        text += ", 1 time" if rule.count == 1 else f", {rule.count} times"
    return text


def _how_often(rule: Rule) -> str:
    unit = _UNITS[rule.frequency]
    if rule.interval == 1 and unit in ("day", "week") and rule.weekdays == _WORKING_DAYS:
        return "every weekday"
    every = f"every {unit}" if rule.interval == 1 else f"every {rule.interval} {unit}s"
    days = (f"the {_ordinal(n)} {_DAYS[day]}" if n else _DAYS[day] for day, n in rule.weekdays)
    return f"{every} {_listed('on {}', days)}".strip()


def _narrowing(rule: Rule) -> list[str]:
    clock = product(rule.hours, rule.minutes)
    return [
        _listed("on the {} day", map(_ordinal, rule.month_days)),
        _listed("on the {} day of the year", map(_ordinal, rule.year_days)),
        _listed("in the {} week", map(_ordinal, rule.weeks)),
        _listed("in {}", (_MONTHS[month - 1] for month in rule.months)),
        _listed("at {}", (f"{hour:02}:{minute:02}" for hour, minute in clock))
        or _listed("in hour {}", map(str, rule.hours))
        or _listed("at minute {}", map(str, rule.minutes)),
        _listed("(only the {} of these)", map(_ordinal, rule.positions)),
    ]


def _listed(template: str, items: Iterable[str]) -> str:
    words = list(items)
    if len(words) > 1:
        return template.format(f"{', '.join(words[:-1])} and {words[-1]}")
    return template.format(words[0]) if words else ""


def _ordinal(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_ordinal(-number)} last"
    endings = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
