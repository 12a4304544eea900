"""Events and free times as a model may see them, in a listing or in the first call."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from itertools import accumulate, islice
from typing import NamedTuple

import calendars
from assistant.base.errors import AssistantError
from assistant.base.patterns import regex
from assistant.base.text import digest, shorten
from assistant.dates.values import Locale
from assistant.dates.writing import day_chosen
from assistant.features.calendar.effects import (
    AddEvent,
    event_of,
)
from assistant.features.calendar.outside.copies import Copies
from assistant.features.calendar.table import EventRow, EventTable
from assistant.features.search import best_matches, sieve
from assistant.vault.privacy import is_private
from assistant.worker.attachments import fenced
from assistant.worker.offer import count_cues
from assistant.worker.reading import NOTE_BYTES, is_foreign
from assistant.worker.run import Run
from assistant.worker.tool import Refusal
from calendars import Event, Occurrence
from calendars.clock import YEARS, as_datetime, instant

_OF_A_SERIES = 7
# The refs of our own events are hexadecimal.
READ_ONLY = "ro"
_MAX_DAYS = 31
_A_FULL_DAY = 8
# A shorter word, such as "sat" or "do", is seldom meant as a day.
_LONG_WORD, _DAY_WORDS = regex(r"[^\W\d]{5,}"), 40
_YEAR = timedelta(days=366)
_CHANGING = """push*, move*, moving, shift*, reschedul*, postpone*, cancel*, called off, snooze,
    verschieb*, verschob*, verleg*, absag*, abgesagt, fällt aus, entfällt"""
CUES = f"""{_CHANGING}, appointment*, meeting*, agenda, schedule, what s on, what is on, when is,
    do i have, *termin*, wann ist, hab ich, habe ich, was steht"""
_ASKING = """what*, when, which, show, list, tell, summar*, brief*, overview, agenda, plan, prepare,
    wann, welche*, zeig*, was steht, was hab*, was ist, überblick"""


class _Line(NamedTuple):
    start: float
    text: str
    is_foreign: bool
    """It shows words that the owner did not write."""
    is_personal: bool
    """It shows words that no stranger may learn."""


def list_events(
    run: Run,
    first: date | None = None,
    last: date | None = None,
    containing: str = "",
    open_foreign: bool = False,
    offset: int = 0,
) -> str:
    """List events and reminders with their refs, by default for a year from today, and the
    owner's read-only outside calendars. Words that the owner did not write may be left out. Only
    if you need them, set open_foreign: changes then need approval.
    """
    first = first or run.clock.now().date()
    last = last or min(first, date.max - _YEAR) + _YEAR
    found = list(_lines(run, first, last, containing, open_foreign))
    with_titles = open_foreign or _wants_titles(run, bool(containing), has_ours=bool(found))
    found += _outside_lines(run, first, last, containing, with_titles=with_titles)
    found.sort(key=lambda line: line.start)
    offset = max(offset, 0)
    sizes = accumulate(len(line.text.encode(errors="replace")) + 1 for line in found[offset:])
    page = found[offset:][: sum(size <= NOTE_BYTES for size in sizes)]
    if any(line.is_personal for line in page):
        run.open_notes()
    if any(line.is_foreign for line in page):
        run.taint()
    shown = fenced("Events", "\n".join(line.text for line in page)) if page else "None."
    if (end := offset + len(page)) < len(found):
        shown += f"\nThere are {len(found) - end} more of {len(found)}. Go on with offset={end}."
    return "\n".join([shown, *_gaps_in_copies(run, first, last)])


def free_slots(
    run: Run,
    first: date,
    last: date | None = None,
    after: time = time(9),
    before: time = time(18),
    minutes: int = 30,
    ignore_calendars: tuple[str, ...] = (),
) -> str:
    """The owner's free slots of at least these minutes, each day between after and before
    (09:00 and 18:00). Counts their outside calendars and what you have staged.
    """
    opens, closes = _window(run, first, last := last or first)
    after, before = after.replace(tzinfo=opens.tzinfo), before.replace(tzinfo=opens.tzinfo)
    if (closes - opens).days > _MAX_DAYS or before <= after:
        raise Refusal(f"Ask for at most {_MAX_DAYS} days, and with after earlier than before.")
    ignored = {name.casefold() for name in ignore_calendars}
    rows = EventTable(run.ledger).around(first, last)
    events = [row.event for row in rows if row.calendar.casefold() not in ignored]
    staged = (effect for effect in run.progress.effects if isinstance(effect, AddEvent))
    events += [event_of(each, "staged", run.settings.zone_on(each.start)) for each in staged]
    entries = _copies(run).between(opens, closes)
    outside = [each.event for each in entries if not each.is_free or each.event.all_day]
    # Only the times of these events reach the model, so nothing here taints the run.
    events = [event for event in events if event.end or not event.alarm] + outside
    lines = []
    for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1)):
        hours = datetime.combine(day, after), datetime.combine(day, before)
        lines.append(_day(events, *hours, run.clock.now(), timedelta(minutes=min(minutes, 1440))))
    return "\n".join(lines + _gaps_in_copies(run, first, last))


def _window(run: Run, first: date, last: date) -> tuple[datetime, datetime]:
    if last < first or first.year not in YEARS or last.year not in YEARS:
        raise Refusal("Give a first and a last day, in that order.")
    opens, closes = run.settings.zone_on(first), run.settings.zone_on(last)
    return as_datetime(first, opens), as_datetime(last + timedelta(days=1), closes)


def _lines(
    run: Run, first: date, last: date, containing: str = "", open_foreign: bool = False
) -> Iterator[_Line]:
    """A line for each of our events. The filter sees no more of one than the model would."""
    window = _window(run, first, last)
    for row, times in _in_order(EventTable(run.ledger).around(first, last), *window):
        if (text := public_text(run, row)) is None:
            continue
        foreign = is_foreign(run, row.path, text)
        words = _asked(run, row) if foreign and not open_foreign else _words(row)
        if containing.casefold() in words.casefold():
            start, line = instant(times[0].start, run.settings.zone), _line(run, row, times, words)
            yield _Line(start, line, is_foreign=foreign and open_foreign, is_personal=not foreign)


def _wants_titles(run: Run, is_search: bool, *, has_ours: bool) -> bool:
    """Whether a listing shows the titles of the outside calendars unasked.

    They taint, and would turn a change into a proposal. A wrong no costs only one more call.
    """
    if run.progress.tainted or (is_search and not has_ours):
        return True
    words = f"{run.record.subject or ''} {run.record.text}"
    if count_cues(_CHANGING, words):
        return False
    return not has_ours or "?" in words or bool(count_cues(_ASKING, words))


def _outside_lines(
    run: Run, first: date, last: date, containing: str = "", *, with_titles: bool
) -> Iterator[_Line]:
    """A line for each event or series of the outside calendars."""
    series: dict[tuple[str, str, bool], list[Occurrence]] = {}
    for event, is_free, has_title in _copies(run).between(*_window(run, first, last)):
        is_shown = has_title and with_titles
        parts = [
            event.title if is_shown or not has_title else "(not shown without open_foreign)",
            is_shown and event.location and f"at {event.location}",
            is_free and "marked as free",
            "outside calendar, read-only",
        ]
        words = "; ".join(part for part in parts if part)
        if containing.casefold() in words.casefold():
            occurrence = Occurrence(event, event.start, event.end or event.start)
            series.setdefault((event.uid, words, is_shown), []).append(occurrence)
    for (uid, words, is_shown), times in series.items():
        text = f"{READ_ONLY}{digest(uid, 6)}, {_spans(run, times)}: {words}"
        start = instant(times[0].start, run.settings.zone)
        yield _Line(start, text, is_foreign=is_shown, is_personal=is_shown)


def _copies(run: Run) -> Copies:
    return Copies(run.home, run.settings, run.ledger)


def _gaps_in_copies(run: Run, first: date, last: date) -> list[str]:
    gaps = _copies(run).gaps(first, last, run.clock.now(), with_flaws=True)
    return [f"{gap} Tell the owner." for gap in gaps]


def events_meant(run: Run, words: str) -> list[str]:
    """The events that the words name, or else those of the days that they ask about."""
    lines = _named(run, words)
    if not lines and count_cues(CUES, words):
        locale = Locale.of(run.settings, run.record.written)
        days = {day_chosen(word, (), locale) for word in _LONG_WORD.findall(words)[:_DAY_WORDS]}
        for day in sorted(filter(None, days)):
            found = (*_lines(run, day, day), *_outside_lines(run, day, day, with_titles=False))
            lines += [line.text for line in sorted(found, key=lambda line: line.start)]
            lines += _gaps_in_copies(run, day, day)
    return lines if len(lines) <= _A_FULL_DAY else []


def _named(run: Run, words: str) -> list[str]:
    """An event from foreign text is found by the owner's request, which is all that it shows."""
    today = run.clock.now().date()
    rows = {row.path: row for row in EventTable(run.ledger).around(today, today + _YEAR)}
    likely, tainted = sieve(words), run.ledger.origins.by_tainted_requests(rows)
    makers = {
        path: run.ledger.origins.foreign_maker(path)
        for path, row in rows.items()
        if path in tainted or likely.search(row.event.title)
    }
    titles = {path: each.text if each else rows[path].event.title for path, each in makers.items()}
    meant = (rows[path] for path in best_matches(words, titles))
    lines = []
    for row, times in _in_order(meant, *_window(run, today, today + _YEAR)):
        if (text := public_text(run, row)) is None:
            continue
        if makers[row.path]:
            lines.append(_line(run, row, times, _asked(run, row)))
        elif not is_foreign(run, row.path, text):
            lines.append(_line(run, row, times, _words(row)))
    return lines


def _in_order(
    rows: Iterable[EventRow], opens: datetime, closes: datetime
) -> list[tuple[EventRow, list[Occurrence]]]:
    """The events that occur in the window, each with its first times there."""
    found = [
        (row, times)
        for row in rows
        if (times := list(islice(row.event.occurrences(opens, closes), _OF_A_SERIES + 1)))
    ]
    return sorted(found, key=lambda pair: instant(pair[1][0].start, opens.tzinfo))


def _line(run: Run, row: EventRow, times: list[Occurrence], words: str) -> str:
    return f"{ref_of(row)}, {_spans(run, times)}: {words}"


def _spans(run: Run, times: list[Occurrence]) -> str:
    more = " and later" if times[_OF_A_SERIES:] else ""
    return ", ".join(_span(run, each) for each in times[:_OF_A_SERIES]) + more


def ref_of(row: EventRow) -> str:
    """The model is not shown the uid itself, since anyone may have worded it."""
    return digest(row.event.uid)[:8]


def public_text(run: Run, row: EventRow) -> str | None:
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
    start, end, zone = occurrence.start, occurrence.end, run.settings.zone_on(occurrence.start)
    if not (isinstance(start, datetime) and isinstance(end, datetime)):
        return f"{start:%a %Y-%m-%d}" + (f" to {end}" if end != start else "")
    start, end = start.astimezone(zone), end.astimezone(zone)
    day = "" if end.date() == start.date() else f"{end:%Y-%m-%d}T"
    return f"{start:%a %Y-%m-%dT%H:%M} to {day}{end:%H:%M}"


def _day(
    events: list[Event], opens: datetime, closes: datetime, now: datetime, least: timedelta
) -> str:
    found = [each for event in events for each in event.occurrences(opens, closes)]
    busy = sorted((instant(o.start), instant(o.end)) for o in found if not o.event.all_day)
    gaps = _gaps(busy, max(opens.timestamp(), now.timestamp()), closes.timestamp())
    slots = [
        "-".join(f"{datetime.fromtimestamp(edge, opens.tzinfo):%H:%M}" for edge in (start, end))
        for start, end in gaps
        if end - start >= max(least.total_seconds(), 60)
    ]
    remark = " (it has an all-day entry)" if len(busy) < len(found) else ""
    return f"{opens:%a %Y-%m-%d}: {', '.join(slots) or 'nothing free'}{remark}"


def _gaps(
    busy: list[tuple[float, float]], free_from: float, closes: float
) -> Iterator[tuple[float, float]]:
    for start, end in (*busy, (closes, closes)):
        if end > start or start == closes:
            yield free_from, start
            free_from = max(free_from, end)
