"""One VEVENT with its values read and the usual slips of calendar programs mended."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from hashlib import blake2b

from icalendar import vDuration

from calendars.clock import YEARS, as_datetime, check_year, day_of, from_stamp, instant, stamp, zone
from calendars.errors import CalendarError
from calendars.event import MAX_SEQUENCE
from calendars.importing.components import Component, Property
from calendars.importing.zones import Zones
from calendars.rule import join_rule, split_rule

_MOST_VALUES = {"RRULE": 5, "RDATE": 5000, "EXDATE": 5000}
_IDENTIFYING = ("SUMMARY", "DTSTART", "DTEND", "DURATION", "RRULE", "LOCATION", "DESCRIPTION")


@dataclass(frozen=True)
class Entry:
    """Times are aware, but may be in a FileZone. Unlike an Event's, `end` is exclusive."""

    component: Component
    start: date
    end: date
    rules: tuple[str, ...]
    added: tuple[date, ...]
    periods: tuple[tuple[date, date], ...]  # added occurrences with a length of their own
    removed: tuple[date, ...]
    doubts: tuple[str, ...]  # why its time may be wrong


def read_entry(component: Component, zones: Zones) -> Entry:
    first = component.first("DTSTART")
    if first is None:
        raise CalendarError("It has no start.")
    start = read_time(first, zones)
    start, end = _span(start, _end(component, start, zones))
    added = _items(component, "RDATE")
    zoned = zones.declared or "TZID" in first.parameters or "Z" in first.value.upper()
    written = _limited("RRULE", component.all("RRULE"))
    rules = (_mended(rule.value, start, bool(zoned)) for rule in written)
    return Entry(
        component,
        start,
        end,
        rules=tuple(dict.fromkeys(filter(None, rules))),
        added=tuple(read_time(item, zones, first) for item in added if "/" not in item.value),
        periods=tuple(_period(item, zones) for item in added if "/" in item.value),
        removed=tuple(read_time(item, zones) for item in _items(component, "EXDATE")),
        doubts=zones.doubts_about(first) if isinstance(start, datetime) else (),
    )


def read_time(written: Property, zones: Zones, start: Property | None = None) -> date:
    """A time that names no zone is in that of its entry's `start`."""
    when = from_stamp(written.value)
    check_year(when)
    if not isinstance(when, datetime):
        return when
    if when.tzinfo:
        return when.astimezone(zones.declared or zone("UTC"))
    name = written.parameters.get("TZID") or (start and start.parameters.get("TZID"))
    return when.replace(tzinfo=zones.named(name or ""))


def uid_of(component: Component) -> str:
    if uid := "".join(filter(str.isprintable, component.text("UID"))).strip():
        return uid
    return blake2b(content_of(component).encode(), digest_size=16).hexdigest()


def content_of(component: Component) -> str:
    return ascii([component.lines.get(name) for name in _IDENTIFYING])


def version_of(component: Component) -> tuple[int, float]:
    """Higher for the newer of two entries."""
    modified = modified_of(component)
    return sequence_of(component), modified.timestamp() if modified else 0


def sequence_of(component: Component) -> int:
    with suppress(ValueError):
        return min(max(int(component.text("SEQUENCE")), 0), MAX_SEQUENCE)
    return 0


def modified_of(component: Component) -> datetime | None:
    for name in ("LAST-MODIFIED", "DTSTAMP"):
        with suppress(CalendarError):
            when = as_datetime(from_stamp(component.text(name)), UTC)
            if when.year in YEARS:
                return when.replace(tzinfo=when.tzinfo or UTC)
    return None


def _end(component: Component, start: date, zones: Zones) -> date:
    if (written := component.first("DTEND")) and written.value.strip():
        return read_time(written, zones, component.first("DTSTART"))
    if duration := component.text("DURATION"):
        length = _duration(duration)
        return (as_datetime(start, zones.home) if length.seconds else start) + length
    return start


def _span(start: date, end: date) -> tuple[date, date]:
    """Both of one kind, and in order."""
    timed = [when for when in (start, end) if isinstance(when, datetime)]
    if timed:
        start, end = as_datetime(start, timed[0].tzinfo), as_datetime(end, timed[0].tzinfo)
    return (end, start) if end < start and instant(end) < instant(start) else (start, end)


def _duration(text: str) -> timedelta:
    try:
        length: timedelta = vDuration.from_ical(text.strip().upper())  # type: ignore[no-untyped-call]
    except (ValueError, OverflowError):
        raise CalendarError(f"{text[:40]!r} is not a duration.") from None
    return length


def _items(component: Component, name: str) -> list[Property]:
    return _limited(
        name,
        [
            listed._replace(value=text)
            for listed in component.all(name)
            for text in listed.value.split(",")
            if text.strip()
        ],
    )


def _limited(name: str, values: list[Property]) -> list[Property]:
    if len(values) > _MOST_VALUES[name]:
        raise CalendarError(f"It has more than {_MOST_VALUES[name]:,} {name} values.")
    return values


def _period(item: Property, zones: Zones) -> tuple[date, date]:
    first, _, last = item.value.partition("/")
    start = read_time(item._replace(value=first), zones)
    if "P" in last.upper():
        return _span(start, start + _duration(last))
    return _span(start, read_time(item._replace(value=last), zones))


def _mended(rule: str, start: date, zoned: bool) -> str:
    parts = {name: value for name, value in split_rule(rule).items() if value and name[:2] != "X-"}
    if parts.get("COUNT", "").startswith("-"):
        del parts["COUNT"]
    if "UNTIL" in parts:
        parts["UNTIL"] = _until(from_stamp(parts["UNTIL"]), start, zoned)
    return join_rule(parts)


def _until(written: date, start: date, zoned: bool) -> str:
    """UNTIL must be of the start's kind. If it is not, it is relabelled, as other readers do."""
    if not isinstance(start, datetime):
        return stamp(day_of(written))
    in_utc = stamp(as_datetime(written, None).replace(tzinfo=UTC))
    return in_utc if zoned else in_utc.removesuffix("Z")
