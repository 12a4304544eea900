"""Writing calendars. That loads icalendar, so the daemon calls these through `apart`.

A process starts for every change of an event, so this module imports as little as it can.
"""

import gc
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from assistant.ledger import Ledger
from assistant.vault.store import Vault
from calendars import Event

_MAX_FEED_BYTES = 200_000_000

Places = list[tuple[Vault, str]]


def rebuild(
    ledger_file: Path, places: Places, name: str, more: Sequence[Event], now: datetime
) -> None:
    gc.disable()  # the process ends before its garbage matters
    from calendars.feed import render

    with closing(Ledger(ledger_file)) as ledger:
        events = [row.event for row in ledger.events.current(name)]
    new = ""
    for store, path in places:
        old = store.read(path, _MAX_FEED_BYTES)
        new = new or render(name, [*events, *more], now=now, previous=(old or "").encode()).decode()
        if new != old:
            store.write(path, new, expected=old)


def render_events(name: str, events: list[Event], now: datetime) -> bytes:
    """A calendar file that is no feed, such as a mail's attachment."""
    from calendars.feed import render

    return render(name, events, now=now)
