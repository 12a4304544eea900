"""Whether an event is in the calendar already, and what a second mention adds to it."""

from dataclasses import replace
from datetime import UTC, timedelta

from assistant.ledger import Ledger
from assistant.ledger.events import EventRow, plain_words
from assistant.vault.inert import inert_text, readable
from assistant.vault.store import Vault
from calendars import Event
from calendars.clock import as_datetime, instant


def twin_of(ledger: Ledger, vault: Vault, event: Event, calendar: str) -> EventRow | None:
    """It has the same title, date and repeat. With another end or place it is another event."""
    for row in ledger.events.like(event):
        old = row.event
        is_alike = (row.calendar, old.alarm) == (calendar, event.alarm) and old.uid != event.uid
        fits = is_alike and _covers(old, event) and not _contradicts(old, event)
        if fits and vault.signature(row.path):
            return row
    return None


def completed(old: Event, new: Event) -> Event:
    """The twin with the end, the place and the words that only the new mention has."""
    length = new.end - new.start if new.end else None
    details = "" if _says(old.description, new.description) else new.description
    return replace(
        old,
        end=old.end or (old.start + length if length else None),
        location=old.location if _says(old.location, new.location) else new.location,
        description=f"{old.description}\n\n{details}".strip(),
    )


def _covers(old: Event, new: Event) -> bool:
    """A series that is asked for again a week later has another start, and the same dates."""
    if instant(old.start) == instant(new.start):
        return True
    if "COUNT=" in (new.repeat or ""):
        return False
    just_before = as_datetime(new.start, UTC) - timedelta(seconds=1)
    return any(instant(each.start) == instant(new.start) for each in old.upcoming(just_before, 1))


def _contradicts(old: Event, new: Event) -> bool:
    if old.end and new.end and old.end - old.start != new.end - new.start:
        return True
    return not (_says(old.location, new.location) or _says(new.location, old.location))


def _says(text: str, part: str) -> bool:
    """`part` is compared as it would come back from a note."""
    words = plain_words(readable(inert_text(part)))
    return not part.strip() or f" {words} " in f" {plain_words(text)} "
