"""The events as a model may see them."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from itertools import islice

import calendars
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError
from assistant.domain.wording import shorten
from assistant.ledger.events import EventRow
from assistant.vault.privacy import is_private
from assistant.worker.reading import is_foreign
from assistant.worker.run import Run
from assistant.worker.tool import Refusal
from calendars import Occurrence
from calendars.clock import YEARS, as_datetime, instant

_OF_A_SERIES = 5


def window(run: Run, first: date, last: date) -> tuple[datetime, datetime]:
    if last < first or first.year not in YEARS or last.year not in YEARS:
        raise Refusal("Give a first and a last day, in that order.")
    zone = run.settings.zone
    return as_datetime(first, zone), as_datetime(last + timedelta(days=1), zone)


def lines(run: Run, first: date, last: date, containing: str, open_foreign: bool) -> Iterator[str]:
    """One for each event, in order. The filter sees no more of an event than the model would."""
    opens, closes = window(run, first, last)
    found = [
        (row, times)
        for row in run.ledger.events.around(first, last)
        if (times := list(islice(row.event.occurrences(opens, closes), _OF_A_SERIES)))
    ]
    for row, times in sorted(found, key=lambda pair: instant(pair[1][0].start, opens.tzinfo)):
        if (text := _public_text(run, row)) is None:
            continue
        foreign = is_foreign(run, row.path, text)
        words = _asked(run, row) if foreign and not open_foreign else _words(row)
        if containing.casefold() in words.casefold():
            if not foreign:
                run.open_notes()
            elif open_foreign:
                run.taint()
            yield f"{_ref(row)}, {', '.join(_span(run, each) for each in times)}: {words}"


def find(run: Run, ref: str) -> EventRow | None:
    rows = (row for row in run.ledger.events.current() if _ref(row) == ref)
    return next((row for row in rows if _public_text(run, row) is not None), None)


def _ref(row: EventRow) -> str:
    """Not the uid, which anyone may have worded."""
    return digest(row.event.uid)[:8]


def _public_text(run: Run, row: EventRow) -> str | None:
    """A note that is empty or unreadable no longer says whether it is private."""
    try:
        return None if is_private(run, row.path) else run.vault.read(row.path) or None
    except AssistantError:
        return None


def _asked(run: Run, row: EventRow) -> str:
    maker = run.ledger.origins.foreign_maker(row.path)
    asked = f"; the owner had asked: {shorten(maker.text, 80)}" if maker else ""
    return f"(not shown{asked})"


def _words(row: EventRow) -> str:
    event = row.event
    parts = [
        shorten(event.title, 200),
        "reminder" if event.alarm else "",
        event.repeat and calendars.describe_rule(event.repeat),
        event.location and f"at {shorten(event.location, 100)}",
        f"calendar {row.calendar}",
        shorten(event.description, 200),
    ]
    return "; ".join(filter(None, parts))


def _span(run: Run, occurrence: Occurrence) -> str:
    start, end, zone = occurrence.start, occurrence.end, run.settings.zone
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return f"{start:%a %Y-%m-%d}" + (f" to {end}" if end != start else "")
    start, end = start.astimezone(zone), end.astimezone(zone)
    day = "" if end.date() == start.date() else f"{end:%Y-%m-%d}T"
    return f"{start:%a %Y-%m-%dT%H:%M} to {day}{end:%H:%M}"
