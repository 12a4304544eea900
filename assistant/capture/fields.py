"""What an owner can mark on a to-do: `!high`, and the Tasks plugin's emoji and Dataview fields."""

import re
from dataclasses import dataclass
from datetime import date

from assistant.dates.values import Doubt
from assistant.vault.tasks import Priority

_PRIORITY_MARKS: dict[Priority, str] = {
    "high": "high highest urgent hoch wichtig dringend 🔺 ⏫",
    "medium": "medium normal mittel 🔼",
    "low": "low lowest niedrig 🔽 ⏬",
}
_PRIORITIES = {mark: level for level, marks in _PRIORITY_MARKS.items() for mark in marks.split()}
_LEVEL = "|".join(filter(str.isalpha, _PRIORITIES))

_PRIORITY = (
    rf"(?<!\S)!((?a:{_LEVEL}))\b|([🔺⏫🔼🔽⏬])\ufe0f?|[\[(]priority:: ?((?a:{_LEVEL}))[\])]"
)
_DUE = r"[📅📆🗓]\ufe0f? ?(\d{4}-\d\d-\d\d)\b|[\[(]due:: ?([^\])]{1,40})[\])]"
_RULE = r"every [a-z0-9, ]{0,80}[a-z0-9]"
_REPEAT = rf"🔁\ufe0f? ?({_RULE})\b|[\[(]repeat:: ?({_RULE})[\])]"


@dataclass(frozen=True)
class Fields:
    rest: str
    """The line without these fields. Others, such as a start date, stay in it."""
    priority: Priority
    due: date | None
    repeat: str | None


def take_fields(line: str) -> Fields:
    line, repeat = _take(_REPEAT, line, "recurrence")
    line, due = _take(_DUE, line, "due date")
    line, priority = _take(_PRIORITY, line, "priority")
    level = _PRIORITIES[(priority or "medium").lower()]
    return Fields(" ".join(line.split()), level, _iso_day(due) if due else None, repeat)


def _take(pattern: str, line: str, name: str) -> tuple[str, str | None]:
    before, *found = re.split(pattern, line, maxsplit=2, flags=re.IGNORECASE)
    if not found:
        return line, None
    *groups, after = found
    value, *others = filter(None, groups)
    if others:
        raise Doubt(f"The to-do has more than one {name}. Keep one.")
    return f"{before} {after}", value


def _iso_day(text: str) -> date:
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise Doubt(f"“{text}” is no date. In a field, write it like 2027-03-31.") from None
