"""An iCalendar file as nested components with unread values.

icalendar splits the lines. Its `Calendar.from_ical` is avoided: it remembers each file's time
zone definitions for the whole process, and expands their rules without a bound.
"""

import quopri
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from icalendar.parser import Contentline

from calendars.errors import CalendarError

MAX_BYTES = 5_000_000

LINKS = (
    *("URL", "CONFERENCE", "X-GOOGLE-CONFERENCE", "X-GOOGLE-HANGOUT", "X-ZOOM-JOIN-URL"),
    *("X-MICROSOFT-SKYPETEAMSMEETINGURL", "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK"),
    *("X-MICROSOFT-ONLINEMEETINGCONFLINK", "X-MICROSOFT-MEETINGWORKSPACEURL", "ATTACH"),
)

_WANTED = re.compile(
    r"^(BEGIN|END|METHOD|X-WR-TIMEZONE|X-LIC-LOCATION|TZID|TZOFFSETFROM|TZOFFSETTO|UID|SEQUENCE"
    r"|STATUS|SUMMARY|LOCATION|DESCRIPTION|LAST-MODIFIED|DTSTAMP|DTSTART|DTEND|DURATION"
    r"|RRULE|EXRULE|RDATE|EXDATE|RECURRENCE-ID|TRANSP|COMMENT|CONTACT|X-ALT-DESC"
    rf"|{'|'.join(LINKS)})[ \t]*([:;].*)",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
)
# A name such as UTC+05:30 needs quotes, which some programs leave out.
_BARE_ZONE = re.compile(r'(;TZID=)([^";]{1,200}?)(?=;|:\d{8})', re.IGNORECASE)
_QUOTED_PRINTABLE = re.compile(rb"^[^:\n]{1,200}QUOTED-PRINTABLE(?:.*=\n)+", re.I | re.MULTILINE)


class Property(NamedTuple):
    value: str
    parameters: dict[str, str]


@dataclass(eq=False)
class Component:
    kind: str
    lines: dict[str, list[str]] = field(default_factory=dict)
    children: list["Component"] = field(default_factory=list)

    def all(self, name: str) -> list[Property]:
        return [_property(name, line) for line in self.lines.get(name, [])]

    def first(self, name: str) -> Property | None:
        return _property(name, self.lines[name][0]) if name in self.lines else None

    def text(self, name: str) -> str:
        """The property's text, or nothing if it is absent or unreadable."""
        with suppress(CalendarError):
            if found := self.first(name):
                return found.value.strip()
        return ""

    def texts(self, name: str) -> list[str]:
        """Like `text`, for a property that may come several times."""
        alone = (Component(self.kind, {name: [line]}) for line in self.lines.get(name, []))
        return [text for each in alone if (text := each.text(name))]

    def parts(self, *kinds: str) -> list["Component"]:
        return [child for child in self.children if child.kind in kinds]


def read_calendars(ics: bytes | str) -> list[Component]:
    """The calendars in a file. Usually there is one."""
    root = Component("")
    nesting = [root]
    for found in _WANTED.finditer(_unfolded(ics)):
        name, kind = found[1].upper(), found[2][1:].strip().upper()
        if name == "BEGIN":
            nesting[-1].children.append(child := Component(kind))
            nesting.append(child)
        elif name != "END":
            nesting[-1].lines.setdefault(name, []).append(found[0])
        elif len(nesting) > 1 and kind == nesting[-1].kind:
            nesting.pop()
    if len(nesting) > 1:
        raise CalendarError(
            f"The calendar file is cut off or damaged: a {nesting[-1].kind[:20]!r} never ends."
        )
    if root.parts("VEVENT"):
        return [root, *root.parts("VCALENDAR")]
    if not root.parts("VCALENDAR"):
        raise CalendarError("This is not a calendar file in UTF-8: it has no BEGIN:VCALENDAR.")
    return root.parts("VCALENDAR")


def _unfolded(ics: bytes | str) -> str:
    data = ics.encode(errors="replace") if isinstance(ics, str) else ics
    if len(data) > MAX_BYTES:
        raise CalendarError(f"The calendar file is over the limit of {MAX_BYTES // 10**6} MB.")
    # Before decoding, since some programs fold in the middle of a character.
    data = re.sub(rb"\n[ \t]", b"", re.sub(rb"[\r\n]+", b"\n", data))
    data = _QUOTED_PRINTABLE.sub(lambda found: found[0].replace(b"=\n", b""), data)
    return data.decode("utf-8-sig", errors="replace").strip()


@lru_cache(maxsize=256)  # An entry's lines are asked for several times.
def _property(name: str, line: str) -> Property:
    if name in ("DTSTART", "DTEND", "RDATE", "EXDATE", "RECURRENCE-ID"):
        line = _BARE_ZONE.sub(r'\1"\2"', line, count=1)
    try:
        _, parameters, value = Contentline(line).parts()  # type: ignore[no-untyped-call]
    except ValueError:
        raise CalendarError(f"Its {name} line cannot be read.") from None
    # An unquoted comma, as in TZID=Amsterdam, Berlin, makes a list.
    joined = {
        key: ",".join(found) if isinstance(found, list) else str(found)
        for key, found in parameters.items()
    }
    if joined.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
        charset = "utf-8" if joined.get("CHARSET", "UTF-8").upper() == "UTF-8" else "cp1252"
        value = quopri.decodestring(value.encode()).decode(charset, errors="replace")
    return Property(value, joined)
