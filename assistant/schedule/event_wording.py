"""An event in one line of plain text."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import calendars
from assistant.domain.wording import show_time
from assistant.ledger import Ledger
from calendars import Event


def summary(event: Event, title: str, written: datetime) -> str:
    """When it is, for the owner to check at a glance."""
    own = str(event.start.tzinfo) if isinstance(event.start, datetime) else "UTC"
    # Files give times in UTC or by an offset, where nobody lives.
    place = written.tzinfo if own.startswith(("UTC", "Etc/")) else ZoneInfo(own)
    zone, today = "" if str(place) == str(written.tzinfo) else f" ({place})", written.date()

    def local(moment: date) -> date:
        return moment.astimezone(UTC).astimezone(place) if isinstance(moment, datetime) else moment

    if event.repeat:
        upcoming = event.upcoming(written - timedelta(days=event.all_day), 3)
        dates = ", ".join(show_time(local(each.start), today) for each in upcoming)
        outlook = f". Next: {dates}{zone}" if dates else " (over)"
        return f"{title}, {calendars.describe_rule(event.repeat)}{outlook}"
    start, end = local(event.start), local(event.end or event.start)
    when = show_time(start, today)
    if end.toordinal() != start.toordinal():
        when += f" to {show_time(end, today)}"
    elif end != start:
        when += f"–{end:%H:%M}"
    return f"{when}{zone}, {title}"


def receipt_title(ledger: Ledger, path: str, event: Event) -> tuple[str, tuple[str, ...]]:
    """A follow-up's model reads a receipt's text, so foreign words go into its details."""
    if ledger.origins.foreign_maker(path):
        return "the reminder" if event.alarm else "the event", (event.title,)
    return event.title, ()
