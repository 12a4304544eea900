"""How far the mailbox has been read. This decides what is new; the read flag does not."""

import time
from dataclasses import dataclass, field
from datetime import date, timedelta

import mail

FIRST_LOOK_BACK = timedelta(days=7)


@dataclass
class Place:
    uidvalidity: int
    listed: int
    """The highest UID that has been listed."""
    day: str
    """When the folder was last listed, for the case that its UIDs are reset."""
    began: float
    """When the folder was first opened."""
    todo: list[int]
    """Listed, but not judged yet."""
    untidy: list[int] = field(default_factory=list)
    """Taken, but not marked yet."""
    renumbered: int = 0
    """The UIDs up to this one were given out in a reset, perhaps to mail that we know."""
    flooded: int = 0
    """The UIDs up to this one came in a flood, however few are left after an interruption."""


def advance(place: Place | None, box: mail.Mailbox, today: date) -> Place:
    """The place with every new mail in its `todo`."""
    if place is None:
        place = Place(box.uidvalidity, box.uidnext - 1, "", int(time.time()), _unread(box, today))
    elif place.uidvalidity != box.uidvalidity:
        todo, last = _unread(box, today) + _perhaps_missed(box, place), box.uidnext - 1
        place = Place(box.uidvalidity, last, "", place.began, todo, renumbered=last)
    new = box.uids_after(place.listed)
    place.todo = sorted({*place.todo, *new})
    place.listed, place.day = max([place.listed, *new]), today.isoformat()
    return place


def _unread(box: mail.Mailbox, today: date) -> list[int]:
    return box.uids_since(today - FIRST_LOOK_BACK, unread_only=True)


def _perhaps_missed(box: mail.Mailbox, old: Place) -> list[int]:
    """Mail that the owner has read counts too, but not what was there before we came."""
    listings = box.describe(box.uids_since(date.fromisoformat(old.day) - timedelta(days=1)))
    return [each.uid for each in listings if each.received.timestamp() >= old.began]
