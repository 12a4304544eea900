"""An event as a note that the owner can edit on the phone."""

import re
from datetime import date, datetime
from pathlib import PurePosixPath
from typing import Any
from zoneinfo import ZoneInfo

from dateutil import parser

import calendars
from assistant.domain.digest import digest
from assistant.vault.inert import inert, inert_line, readable
from assistant.vault.properties import read_properties, with_properties
from calendars import CalendarError, Event

_YES, _NO = ("true", "yes", "on", "ja", "1"), ("", "false", "no", "off", "nein", "0")
_ISO = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?!\d)")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")
# Whatever a text leaves out is taken from these, so two readings differ where it is silent.
_DEFAULTS = datetime(2001, 1, 1, 0, 0), datetime(2005, 3, 3, 1, 0)


def event_note(event: Event, request: str) -> str:
    zone = event.start.tzinfo if isinstance(event.start, datetime) else None

    def local(moment: date) -> date:
        return moment.astimezone(zone) if isinstance(moment, datetime) else moment

    properties = {
        "title": inert_line(event.title),
        "start": event.start,
        "end": event.end and local(event.end),
        "timezone": zone and str(zone),
        "repeat": event.repeat,
        "skip": [local(moment) for moment in event.skip] or None,
        "also": [local(moment) for moment in event.also] or None,
        "location": inert_line(event.location) or None,
        "remind": event.alarm or None,
        "uid": event.uid,
        "request": request,
    }
    return with_properties(properties, f"{inert(event.description)}\n".lstrip("\n"))


def read_event(path: str, text: str, zone: ZoneInfo, date_order: str | None) -> Event | None:
    """None for a cancelled event. Raises CalendarError or BrokenProperties."""
    properties, body = read_properties(text)
    if _flag(properties, "cancelled"):
        return None
    if name := _text(properties, "timezone"):
        zone = calendars.zone(name)

    def moments(key: str) -> tuple[date, ...]:
        found = properties.get(key) or []
        spelled = found if isinstance(found, list) else [found]
        return tuple(_moment(key, str(each).strip(), zone, date_order) for each in spelled if each)

    if not (starts := moments("start")):
        raise CalendarError("It has no start. Add the property start: 2027-01-31T09:00.")
    repeat = _text(properties, "repeat")
    return Event(
        uid=_text(properties, "uid") or uid_for_path(path),
        title=_text(properties, "title") or PurePosixPath(path).stem,
        start=starts[0],
        end=next(iter(moments("end")), None),
        repeat=calendars.parse_rule(repeat) if repeat else None,
        skip=moments("skip"),
        also=moments("also"),
        location=_text(properties, "location"),
        description=readable(body).replace("\r\n", "\n").strip(),
        alarm=_flag(properties, "remind"),
    )


def uid_for_path(path: str) -> str:
    return f"{digest(path)}@vault-assistant"


def _text(properties: dict[str, Any], key: str) -> str:
    value = properties.get(key, "")
    if not isinstance(value, str):
        raise CalendarError(f"The property {key} must be one line of text.")
    return readable(value).strip()


def _flag(properties: dict[str, Any], key: str) -> bool:
    value = _text(properties, key).lower()
    if value not in _YES + _NO:
        raise CalendarError(f"The property {key} must be true or false.")
    return value in _YES


def _moment(key: str, text: str, zone: ZoneInfo, date_order: str | None) -> date:
    if _ISO.match(text):
        orders = [False]
    elif _DOTTED.search(text):
        orders = [True]
    else:
        orders = [date_order == "DMY"] if date_order else [True, False]
    fix = "Write it as 2027-01-31, or 2027-01-31T09:00."
    try:
        readings = [
            parser.parse(text[:100], default=default, dayfirst=dayfirst, tzinfos=_fixed_offset)
            for dayfirst in orders
            for default in _DEFAULTS
        ]
    except (ValueError, OverflowError):
        raise CalendarError(f"Its {key}, “{text[:40]}”, is not a date. {fix}") from None
    first = readings[0]
    if any(reading.date() != first.date() for reading in readings):
        raise CalendarError(f"Its {key}, “{text[:40]}”, can mean more than one day. {fix}")
    if first.hour != readings[1].hour:
        return first.date()
    return first.astimezone(zone) if first.tzinfo else first.replace(tzinfo=zone)


def _fixed_offset(name: str | None, offset: int | None) -> int | None:
    """An abbreviation such as CST names several zones."""
    if name and offset is None:
        raise ValueError(name)
    return offset
