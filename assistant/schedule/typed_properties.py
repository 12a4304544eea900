"""The properties of an event or a routine, as people and Obsidian's editor write them."""

from typing import Any

from assistant.vault.inert import readable
from assistant.vault.properties import as_flag
from calendars import CalendarError


def read_text(properties: dict[str, Any], *names: str) -> str:
    """Of the first of these names that the note has. Empty if it has none."""
    value = next((properties[name] for name in names if name in properties), "") or ""
    if isinstance(value, list) and len(value) == 1:  # Obsidian's list type
        value = value[0]
    if not isinstance(value, str):
        raise CalendarError(f"The property {names[0]} must be one line of text.")
    return "" if value in ("null", "~") and "title" not in names else readable(value).strip()


def read_flag(properties: dict[str, Any], *names: str) -> bool:
    if (flag := as_flag(read_text(properties, *names))) is None:
        raise CalendarError(f"The property {names[0]} must be true or false.")
    return flag
