"""A date in an event's note, as Obsidian writes it or as a person types it."""

import re
from contextlib import suppress
from datetime import date, datetime
from zoneinfo import ZoneInfo

from calendars import CalendarError

_EXACT = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d.*)?")
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d\d")
_SPAN = re.compile(r" \d\d?(?::\d\d)? ?(?:[ap]m)? ?[-–] ?\d\d?(?::\d\d)? ?(?:[ap]m)?$", re.I)
_GERMAN_MONTHS = {"januar": "jan", "februar": "feb", "märz": "mar", "mai": "may", "juni": "jun"}
_GERMAN_MONTHS |= {"juli": "jul", "oktober": "oct", "okt": "oct", "dezember": "dec", "dez": "dec"}
_RESPELLINGS = (
    (r"(?<= )(\d\d?)\.(\d\d)(?= ?(?:uhr|[ap]m|$))", r"\1:\2"),
    (r"(?<= )(\d\d?) ?uhr", r"\1:00"),
    (r" ?uhr\b|\bum ", ""),
    (r"(?<=\d)\.(?= [a-z])", ""),
)
# Whatever a text leaves out is taken from these, so two readings differ where it is silent.
_DEFAULTS = datetime(2001, 1, 1, 0, 0), datetime(2005, 3, 3, 1, 0)


def read_date(key: str, text: str, zone: ZoneInfo, date_order: str | None) -> date:
    """A day, or a time in the zone. Raises CalendarError rather than guess."""
    if exact := _EXACT.fullmatch(text):
        with suppress(ValueError, OverflowError):
            return _in(zone, datetime.fromisoformat(text)) if exact[1] else date.fromisoformat(text)
    try:
        first, second, *others = _readings(text[:100], date_order)
        if all(reading.date() == first.date() for reading in (second, *others)):
            return _in(zone, first) if first.hour == second.hour else first.date()
        fault = "can mean more than one day"
    except (ValueError, OverflowError):
        fault = "is not a date"
    fix = "Write it as 2027-01-31, or 2027-01-31T09:00."
    raise CalendarError(f"Its {key}, “{text[:40]}”, {fault}. {fix}")


def _readings(text: str, date_order: str | None) -> list[datetime]:
    from dateutil import parser  # The idle daemon has no memory to spare for it.

    for pattern, spelling in _RESPELLINGS:
        text = re.sub(pattern, spelling, text, flags=re.IGNORECASE)
    text = re.sub(r"[^\W\d]+", lambda word: _GERMAN_MONTHS.get(word[0].lower(), word[0]), text)
    if _SPAN.search(text):  # dateutil would take the end of 09:00-11:00 for an offset.
        raise ValueError(text)
    if _YEAR_FIRST.search(text):
        orders = [False]
    elif _DOTTED.search(text):
        orders = [True]
    else:
        orders = [date_order == "DMY"] if date_order else [True, False]
    return [
        parser.parse(text, default=default, dayfirst=dayfirst, tzinfos=_fixed_offset)
        for dayfirst in orders
        for default in _DEFAULTS
    ]


def _fixed_offset(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset


def _in(zone: ZoneInfo, moment: datetime) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
