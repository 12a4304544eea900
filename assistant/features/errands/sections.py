"""What Status.md and `status --json` say that a request waits for."""

from datetime import datetime

from assistant.base.text import show_time
from assistant.core.context import Context
from assistant.core.excerpts import nested
from assistant.core.summary import headline
from assistant.features.errands.store import ERRANDS, local, parked, remarks_on
from assistant.ledger.requests import Record
from assistant.vault.inert import inert_line
from assistant.vault.links import wikilink


class _WaitingFor:
    """Status.md is composed anew every ten minutes, which must not read every errand again."""

    def __init__(self) -> None:
        self._basis: object = None
        self._lines: list[str] = []

    def __call__(self, context: Context, now: datetime) -> list[str]:
        basis = context.ledger, context.ledger.revision(), now.date(), context.settings.stay
        if basis != self._basis:
            self._lines, self._basis = _lines(context, now), basis
        return self._lines


waiting_for = _WaitingFor()


def _lines(context: Context, now: datetime) -> list[str]:
    """One list item of inert Markdown for each parked errand, the next to wake first."""
    lines, today = [], now.date()
    for record, errand in sorted(parked(context.ledger), key=lambda p: p[1].until.timestamp()):
        rows = context.ledger.effects.of_round(record.id, record.round)
        failed = (row.receipt.text for row in rows if row.state == "failed" and row.receipt)
        until = show_time(local(context.settings, errand.until), today)
        since = show_time(errand.since.astimezone(now.tzinfo).date(), today)
        what = f"Mail from {errand.senders}, since" if errand.mail_from else "Since"
        when = f"At the latest on {until}" if errand.mail_from else f"On {until}"
        # The plan shares its line with the link, so a private report hides both from models.
        link = f" {wikilink(record.note, 'So far')}" if record.note else ""
        facts = [
            inert_line(f"{what} {since}"),
            inert_line(f"{when}: {errand.note or 'it goes on.'}") + link,
            *map(inert_line, filter(None, (*failed, *remarks_on(context, record)))),
        ]
        lines.append("\n".join([f"- {headline(record)}", *map(nested, facts)]))
    return lines


def awaits_of(context: Context, record: Record) -> dict[str, str | None] | None:
    """What `status --json` says a request waits for. The time is the one on Status.md."""
    errand = context.ledger.state.get(ERRANDS[record.id]) if record.is_open else None
    if not (errand and errand.is_parked(record)):
        return None
    until = local(context.settings, errand.until)
    return {"until": f"{until:%Y-%m-%dT%H:%M}", "mail_from": errand.senders or None}
