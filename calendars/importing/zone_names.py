"""What the name of a time zone says by itself."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from calendars.clock import zone
from calendars.errors import CalendarError

WINDOWS_NAMES = {name.lower(): key for name, key in WINDOWS_TO_OLSON.items()}

_OFFSET = re.compile(
    r"(?:utc|gmt)? ?([-+−])(0?\d|1[0-4])(?:[:.]?([0-5]\d)(?::?00)?)?|utc|gmt|z", re.IGNORECASE
)
_LABEL = re.compile(r"\((?:utc|gmt)[^()]*\)|\b(?:utc|gmt) ?[-+−][\d:.]+", re.IGNORECASE)
# Only those that mean one zone. IST, CST and BST each mean several.
_ABBREVIATIONS = {
    **dict.fromkeys(("cest", "mez", "mesz"), "Europe/Berlin"),
    **dict.fromkeys(("pst", "pdt"), "America/Los_Angeles"),
    "mdt": "America/Denver",
    "edt": "America/New_York",
    "jst": "Asia/Tokyo",
}
_NO_PLACE = re.compile(
    r"\((?:(?:us|usa) ?(?:&|and|und|/) ?)?[ck]anada\)|\b(?:standard|daylight|summer|time)\b"
)
_AREAS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Canada", "Europe", "Pacific", "US")


def named_zone(name: str) -> ZoneInfo | None:
    """The zone for an IANA name, a Windows name, or a path such as /example.org/Europe/Rome."""
    steps = WINDOWS_NAMES.get(name.strip().lower(), name).split("/")
    for length in (3, 2, 1):
        with suppress(CalendarError):
            return zone("/".join(steps[-length:]))
    return None


def plain_offset(name: str) -> timedelta | None:
    """For "UTC+05:30", "GMT-0500", "+03:00" and the like. East of Greenwich is plus."""
    if not (found := _OFFSET.fullmatch(name.strip(" ()"))):
        return None
    size = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    return size if found[1] == "+" else -size


def labelled_zone(name: str) -> tuple[ZoneInfo | None, timedelta | None]:
    """The zone and the offset that a label such as "(UTC+01:00) Amsterdam, Berlin" gives.

    The offset may also stand without brackets, or after the place.
    """
    label = _LABEL.search(name)
    offset = plain_offset(label[0]) if label else None
    seasons = [datetime(date.today().year, month, 15) for month in (1, 7)]
    for place in filter(None, _places(_LABEL.sub("", name, count=1).lower().strip())):
        if offset is None or offset in map(place.utcoffset, seasons):
            return place, offset
    return None, offset


def _places(words: str) -> Iterator[ZoneInfo | None]:
    yield named_zone(_ABBREVIATIONS.get(words, words))
    for part in re.split("[,;:/]", _NO_PLACE.sub("", words.replace("coordinated", "")))[:10]:
        place = " ".join(part.split()).strip("()")
        yield named_zone(f"{place} standard time") or named_zone(_cities().get(place, place))


@cache
def _cities() -> dict[str, str]:
    keys = (key for key in sorted(available_timezones()) if key.partition("/")[0] in _AREAS)
    return {key.rpartition("/")[2].replace("_", " ").lower(): key for key in keys}
