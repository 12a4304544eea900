"""Keeping one .ics file in the vault for each calendar."""

from contextlib import closing
from datetime import datetime
from pathlib import Path

from assistant.apart import apart
from assistant.domain.errors import AssistantError
from assistant.duty import Duty
from assistant.ledger import Ledger
from assistant.schedule.event_index import DEFAULT_CALENDAR
from assistant.vault.store import Vault
from calendars import CalendarError, Event

_MAX_FEED_BYTES = 200_000_000


class Feeds(Duty):
    name = "Calendar feeds"
    is_slow = True

    def tend(self, now: datetime) -> None:
        problems = {}
        for name, revision in {DEFAULT_CALENDAR: 0, **self.ledger.events.revisions()}.items():
            path = f"{self.settings.paths.calendars}/{name}.ics"
            # Series are written out over a window that moves with the month.
            basis = f"{revision} {now:%Y-%m}"
            if self.ledger.marks.get(f"feed:{name}") == [basis, self.vault.signature(path)]:
                continue
            try:
                apart(_rebuild, self.context.home.ledger, self.vault, path, name, now)
            except CalendarError as error:
                problems[name] = f"{path} stays as it was. {error}"
            else:
                self.ledger.marks.set(f"feed:{name}", [basis, self.vault.signature(path)])
        if problems:
            raise AssistantError(" ".join(problems.values()))


def render_events(name: str, events: list[Event], now: datetime, previous: bytes = b"") -> bytes:
    """Loads icalendar, so the daemon calls it only through `apart`."""
    from calendars.feed import render

    return render(name, events, now=now, previous=previous)


def _rebuild(ledger_file: Path, vault: Vault, path: str, name: str, now: datetime) -> None:
    with closing(Ledger(ledger_file)) as ledger:
        events = [row.event for row in ledger.events.current(name)]
    old = vault.read(path, _MAX_FEED_BYTES)
    new = render_events(name, events, now, (old or "").encode()).decode()
    if new != old:
        vault.write(path, new, expected=old)
