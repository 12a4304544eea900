"""Writing a feed. It runs apart at every change, so it imports as little as it can."""

import gc
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime
from pathlib import Path

from assistant.domain.errors import AssistantError
from assistant.ledger import Ledger
from assistant.vault.store import Vault
from calendars import CalendarError, Event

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
    try:
        for store, path in places:
            old = store.read(path, _MAX_FEED_BYTES)
            new = (
                new
                or render(name, [*events, *more], now=now, previous=(old or "").encode()).decode()
            )
            if new != old:
                store.write(path, new, expected=old)
    except AssistantError as error:
        raise CalendarError(str(error)) from None  # not every kind of ours survives pickling
