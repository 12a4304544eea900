"""While the owner is away, only their own reminders ring and no digest is sent."""

from datetime import date, datetime

from assistant.ledger import Ledger


def set_away(ledger: Ledger, until: date | None) -> None:
    ledger.marks.set("away", until.isoformat() if until else None)


def away_until(ledger: Ledger, now: datetime) -> date | None:
    """The day of their return, if it is still ahead."""
    until = ledger.marks.get("away")
    return date.fromisoformat(until) if until and until > now.date().isoformat() else None
