"""The fields of a task's line, as the Tasks plugin's emoji or for Dataview: reading and setting."""

import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from assistant.base.patterns import regex
from assistant.vault.conventions import Style

# By their Dataview keys, in the order in which the plugin writes them.
_SIGNS = {
    "id": "🆔",
    "dependsOn": "⛔",
    "priority": "🔺⏫🔼🔽⏬",
    "repeat": "🔁",
    "onCompletion": "🏁",
    "created": "➕",
    "start": "🛫",
    "scheduled": "⏳⌛",
    "due": "📅📆🗓",
    "cancelled": "❌",
    "completion": "✅",
}
_ORDER = list(_SIGNS)
_NAMES = {sign: name for name, signs in _SIGNS.items() for sign in signs}
_PRIORITIES = dict(zip("🔺⏫🔼🔽⏬", ("highest", "high", "medium", "low", "lowest"), strict=True))
DATE = regex(r"\d{4}-\d\d-\d\d")
_DATE_LINK = rf"\[\[{DATE.pattern}\]\]"
_VALUES = {
    "id": regex(r"[\w-]+"),
    "dependsOn": regex(r"[\w, -]+"),
    "priority": regex(r"(?:highest|high|medium|low|lowest)?"),
    "repeat": regex(r"[A-Za-z0-9, !]+"),
    "onCompletion": regex(r"[A-Za-z]+"),
}
_ANY_SIGN = f"[{''.join(_NAMES)}]"
_EMOJI = regex(rf"({_ANY_SIGN})\ufe0f? *+({_DATE_LINK}|[A-Za-z0-9_, !-]*+)$")
_DATAVIEW = regex(rf"[\[(] *+({'|'.join(_SIGNS)}):: *+({_DATE_LINK} *+|[^\[\]()]*+)[\])](?: *+,)?$")
CARD_DATE = regex(rf"(?<!\S)@(?:\{{{DATE.pattern}\}}|{_DATE_LINK})")
_LINKED_DATE = regex(
    rf"(?<!\S)(?P<cue>(?:due(?: on| by|::?)?|by|on|until|bis(?: zum)?|(?:fällig )?am|fällig) )?"
    rf"{_DATE_LINK}",
    re.IGNORECASE,
)
# After these words, a link to a day means its note or the past.
REFERS = regex(
    r"\b(?:from|of|in|to|see|since|about|after|re|read|review|notes?|log|added|created"
    r"|vo[mn]|aus|seit|siehe|nach|über|notiz(?:en)?):? $|:: $",
    re.IGNORECASE,
)
_TAG = regex(r"#(?<!\S#)[^\s#]++$")  # With the sign first, a search skips ahead to it.
_BLOCK_ID = regex(r" \^([A-Za-z0-9-]++)$")
_SIGN = regex(rf"{_ANY_SIGN}\ufe0f?")
_DATED_SIGN = regex(rf"{_SIGN.pattern}(?=[ \xa0]*+(?:\[\[)?{DATE.pattern})")
_DATAVIEW_KEY = regex(rf"[\[(][ \xa0]*+(?:{'|'.join(_SIGNS)}):(?=:)")
_MOST_FIELDS = 20  # The plugin gives up there too.

BOX = regex(r"[ \t\xa0>]*+(?:[-*+]|\d{1,9}[.)])[ \t\xa0]++\[(.)\](?=\s|$)")


class Field(NamedTuple):
    value: str
    start: int
    """Where the spaces before the field begin."""
    end: int
    style: Style


class Tail(NamedTuple):
    words: str
    """The line up to its first field or closing tag."""
    tags: tuple[str, ...]
    fields: dict[str, Field]
    end: int
    """Where the fields end and the block id, if any, begins."""
    block_id: str | None
    date_in_words: Field | None
    """A card's date, or a link to a day. It stands for the due date."""

    def field(self, name: str) -> Field | None:
        return self.fields.get(name) or (self.date_in_words if name == "due" else None)

    def value(self, name: str) -> str | None:
        field = self.field(name)
        return field.value if field else None


@lru_cache(maxsize=1024)
def read_tail(line: str) -> Tail:
    """Reads from the end, as the plugin does, up to the first thing that is no field or tag."""
    rest = line.replace("\xa0", " ").rstrip()  # Pasted text has non-breaking spaces.
    block_id = _BLOCK_ID.search(rest)
    rest = rest[: block_id.start()].rstrip() if block_id else rest
    end = len(rest)
    fields: dict[str, Field] = {}
    tags: list[str] = []
    for _ in range(_MOST_FIELDS):
        if last := _last_field(rest):
            name, fields[name] = last
            rest = rest[: fields[name].start]
        elif tag := _TAG.search(rest):
            tags.insert(0, tag[0])
            rest = rest[: tag.start()].rstrip()
        else:
            break
    is_dated = "scheduled" in fields or "start" in fields
    written = None if "due" in fields else find_date_in_words(rest, links=not is_dated)
    words = line[: len(rest)]
    return Tail(words, tuple(tags), fields, end, block_id[1] if block_id else None, written)


def with_field(line: str, name: str, value: str | None, style: Style) -> str:
    """Sets one field or with None removes it. `style` counts only if the line shows none.

    A date keeps its spelling.
    """
    tail = read_tail(line)
    style = next((field.style for field in tail.fields.values()), style)
    written = "" if value is None else _written(name, value, style)
    if old := tail.field(name):
        if value and name not in _VALUES:
            written = DATE.sub(value, line[old.start : old.end])
        return line[: old.start] + written + line[old.end :]
    later = _ORDER[_ORDER.index(name) :]
    at = min((tail.fields[each].start for each in later if each in tail.fields), default=tail.end)
    return line[:at] + written + line[at:]


def read_field_date(value: str | None) -> date | None:
    try:
        return date.fromisoformat(value) if value else None
    except ValueError:
        return None


def without_field_marks(text: str) -> str:
    """Words that Tasks or Dataview would take for a field stay words: "(📅) 2027-01-31"."""
    text = _DATAVIEW_KEY.sub(r"\g<0>\\", _DATED_SIGN.sub(r"(\g<0>)", text))
    words = read_tail(text).words
    return words + _SIGN.sub(r"(\g<0>)", text[len(words) :])


def with_bare_signs(text: str) -> str:
    return re.sub(rf"\(({_SIGN.pattern})\)", r"\1", text)


def find_date_in_words(text: str, *, links: bool = True) -> Field | None:
    if "@" not in text and "[[" not in text:
        return None
    found = CARD_DATE.search(text) or (_linked_date(text) if links else None)
    day = DATE.search(found[0]) if found else None
    if not (found and day) or text.count("`", 0, found.start()) % 2:
        return None
    return Field(day[0], len(text[: found.start()].rstrip()), found.end(), "emoji")


def _linked_date(text: str) -> re.Match[str] | None:
    """The only link to a day, if it opens or ends the words, or follows one like "by"."""
    found = _LINKED_DATE.search(text)
    if not found or len(re.findall(_DATE_LINK, text)) > 1:
        return None
    before, after = text[: found.start()], text[found.end() :]
    box = BOX.match(before)
    is_first = all(word.startswith("#") for word in before[box.end() if box else 0 :].split())
    is_last = all(word.startswith(("#", "[[")) for word in after.rstrip(".!").split()[:1])
    is_placed = found["cue"] or is_last or (is_first and after[:1] in " :")
    return found if is_placed and not REFERS.search(before[-12:]) else None


def without_field(text: str, field: Field | None) -> str:
    return text[: field.start] + text[field.end :] if field else text


def _last_field(text: str) -> tuple[str, Field] | None:
    style: Style
    if "::" in text and (found := _DATAVIEW.search(text)):
        name, value, style = found[1], found[2].strip(), "dataview"
    elif found := _EMOJI.search(text):
        name, value, style = _NAMES[found[1]], _PRIORITIES.get(found[1], "") + found[2], "emoji"
    else:
        return None
    value = value if name in _VALUES else value.strip("[]")
    if not _VALUES.get(name, DATE).fullmatch(value):
        return None
    return name, Field(value, len(text[: found.start()].rstrip()), len(text), style)


def _written(name: str, value: str, style: Style) -> str:
    if style == "dataview":
        return f"  [{name}:: {value}]"
    if name == "priority":
        return " " + next(sign for sign, word in _PRIORITIES.items() if word == value)
    return f" {_SIGNS[name][0]} {value}"
