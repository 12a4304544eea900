"""The fields at the end of a task line, in the Tasks plugin's emoji and Dataview formats."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

Style = Literal["emoji", "dataview"]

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
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_VALUES = {
    "id": re.compile(r"[\w-]+"),
    "dependsOn": re.compile(r"[\w, -]+"),
    "priority": re.compile(r"(?:highest|high|medium|low|lowest)?"),
    "repeat": re.compile(r"[A-Za-z0-9, !]+"),
    "onCompletion": re.compile(r"[A-Za-z]+"),
}
_ANY_SIGN = f"[{''.join(_NAMES)}]"
_EMOJI = re.compile(rf"({_ANY_SIGN})\ufe0f? *+([A-Za-z0-9_, !-]*+)$")
_DATAVIEW = re.compile(rf"[\[(] *+({'|'.join(_SIGNS)}):: *+([^\[\]()]*+)[\])](?: *+,)?$")
_TAG = re.compile(r"(?<!\S)#[^\s#]++$")
_BLOCK_ID = re.compile(r" \^([A-Za-z0-9-]++)$")
_SIGN = re.compile(rf"{_ANY_SIGN}\ufe0f?")
_DATED_SIGN = re.compile(rf"{_SIGN.pattern}(?= *+{_DATE.pattern})")
_DATAVIEW_KEY = re.compile(rf"[\[(] *+(?:{'|'.join(_SIGNS)}):(?=:)")
_MOST_FIELDS = 20  # The plugin gives up there too.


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

    def value(self, name: str) -> str | None:
        return self.fields[name].value if name in self.fields else None


@lru_cache(maxsize=1024)
def read_tail(line: str) -> Tail:
    """Reads from the end, as the plugin does, up to the first thing that is no field or tag."""
    rest = line.rstrip()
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
    return Tail(rest, tuple(tags), fields, end, block_id[1] if block_id else None)


def with_field(line: str, name: str, value: str | None, style: Style) -> str:
    """Sets one field or with None removes it. `style` counts only if the line shows none."""
    tail = read_tail(line)
    style = next((field.style for field in tail.fields.values()), style)
    written = "" if value is None else _written(name, value, style)
    if old := tail.fields.get(name):
        return line[: old.start] + written + line[old.end :]
    later = _ORDER[_ORDER.index(name) :]
    at = min((tail.fields[each].start for each in later if each in tail.fields), default=tail.end)
    return line[:at] + written + line[at:]


def without_block_id(line: str) -> str:
    return line[: read_tail(line).end]


def without_field_marks(text: str) -> str:
    """Words that Tasks or Dataview would take for a field stay words: "(📅) 2027-01-31"."""
    text = _DATAVIEW_KEY.sub(r"\g<0>\\", _DATED_SIGN.sub(r"(\g<0>)", text))
    words = read_tail(text).words
    return words + _SIGN.sub(r"(\g<0>)", text[len(words) :])


def with_bare_signs(text: str) -> str:
    return re.sub(rf"\(({_SIGN.pattern})\)", r"\1", text)


def _last_field(text: str) -> tuple[str, Field] | None:
    style: Style
    if found := _DATAVIEW.search(text):
        name, value, style = found[1], found[2].strip(), "dataview"
    elif found := _EMOJI.search(text):
        name, value, style = _NAMES[found[1]], _PRIORITIES.get(found[1], "") + found[2], "emoji"
    else:
        return None
    if not _VALUES.get(name, _DATE).fullmatch(value):
        return None
    return name, Field(value, len(text[: found.start()].rstrip()), len(text), style)


def _written(name: str, value: str, style: Style) -> str:
    if style == "dataview":
        return f"  [{name}:: {value}]"
    if name == "priority":
        return " " + next(sign for sign, word in _PRIORITIES.items() if word == value)
    return f" {_SIGNS[name][0]} {value}"
