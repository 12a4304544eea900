"""The due date of a to-do. It needs none, so words that only might be one stay in the title."""

from datetime import date
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from assistant.dates.days import (
    Repeat,
    after,
    find_day,
    find_repeat,
    in_date_order,
    is_elapsed,
    names_day,
    repeats,
    spoken,
)
from assistant.dates.grammar import Span
from assistant.dates.line import (
    WINDOW,
    Line,
    is_whole_date,
    joins_another_date,
    looks_temporal,
    names_another_time,
)
from assistant.dates.scope import Scope, scope_of
from assistant.dates.tokens import Token
from assistant.dates.values import Doubt, Locale, Parts, WhichDay
from assistant.dates.when import only_result
from assistant.dates.writing import resolve_as_written

_UNREAD = "The due date is not clear. Write it at the end, like “by 14 March”."
_FIXES_THE_YEAR = {"year", "years_ahead", "ahead"}
_STRETCHES = {"until", "last", "duration", "repetitions"}


class Due(NamedTuple):
    title: str
    day: date | None = None
    repeat: Repeat | None = None


def find_due(words: str, locale: Locale) -> Due:
    """Raises Doubt only where the owner plainly gave a date, as after "by", that is not sure."""
    line = Line(words[-WINDOW:], locale)
    found = _candidate(line, whole=len(words) <= WINDOW)
    found = found and line.keeping_particle(found)
    scope = scope_of(line, found) if found else None
    if scope is Scope.ELSEWHERE:
        return Due(words)
    span = _as_deadline(line, found) if found else None
    if span is None:
        only_a_time = found and line.tokens[found.start].has("by") and found.end == len(line.tokens)
        if _promises_date(line.tokens) and not only_a_time:
            raise Doubt(_UNREAD)
        return Due(words)
    first = line.tokens[span.start]
    if joins_another_date(line, span) or may_be_past(line, span, locale):
        return Due(words)
    try:
        day, repeat = resolve_as_written(span.readings, _resolve, locale)
    except Doubt as doubt:
        if first.has("by", "on", "every", "day_word") or isinstance(doubt, WhichDay):
            raise
        return Due(words)
    # A to-do has no field for a time of day, so the words that give one stay.
    keep = scope is Scope.EITHER or any(map(_gives_time, span.readings))
    return Due(words if keep else words[:-WINDOW] + line.without(span), day, repeat)


def read_due(words: str, locale: Locale) -> date:
    """The first day of words that are nothing but a date or a recurrence."""
    span = Line(words, locale).closing()
    if span is None or span.start:
        raise Doubt(f"“{words}” needs a first due date. Add one, like “📅 2027-03-31”.")
    return only_result(span.readings, lambda parts: _resolve(parts, locale))[0]


def may_be_past(line: Line, span: Span, locale: Locale) -> bool:
    """On 13 January, "file minutes 12 January" speaks of yesterday and not of next year."""
    return any(_may_be_past(parts, line.tokens[span.start], locale) for parts in span.readings)


def _candidate(line: Line, *, whole: bool) -> Span | None:
    if span := line.closing() or line.inner("by") or line.before_verb():
        return span
    opens = whole and line.tokens and line.tokens[0].has("by", "on", "day_word", "every")
    return line.opening() if opens else None


def _as_deadline(line: Line, span: Span) -> Span | None:
    inside = line.tokens[span.start : span.end]
    title = line.tokens[: span.start] + line.tokens[span.end :]
    dated = [parts for parts in span.readings if names_day(parts) or repeats(parts)]
    if not title or not dated or not _is_announced(inside, dated[0]):
        return None
    closes = inside[0].has("by") and span.end == len(line.tokens)
    disputed = names_another_time(title, has_day=True, has_time=True)
    sure = closes or (is_whole_date(line.tokens, span) and not disputed)
    return span._replace(readings=dated) if sure else None


def _is_announced(inside: list[Token], parts: Parts) -> bool:
    """Whether these words say when, unlike those in "plan Christmas" or "install 1.2.30"."""
    if inside[0].has("by", "on", "every") or repeats(parts):
        return True
    if inside[0].has("from", "between") or "holiday" in parts or "shift" in parts:
        return False
    spelled_out = any(token.has("month", "year") for token in inside)
    return spelled_out or not parts.keys().isdisjoint({"day_word", "weekday", "ahead"})


def _may_be_past(parts: Parts, first: Token, locale: Locale) -> bool:
    if first.has("by") or repeats(parts):
        return False
    today = locale.now.date()
    try:
        days = (find_day(in_date_order(parts, locale.date_order), today) - today).days
    except (Doubt, OverflowError, ValueError):
        return False
    is_far = days > (305 if first.has("on") else 270)
    return days < 0 or (is_far and parts.keys().isdisjoint(_FIXES_THE_YEAR))


def _promises_date(tokens: list[Token]) -> bool:
    """Whether a "by" near the end is followed by something that we could not read as a date."""
    tail = tokens[-12:]
    marks = [position for position, token in enumerate(tail) if token.has("by")]
    words = tail[marks[-1] + 1 :] if marks else []
    if any(map(_is_date_word, words[:6])) or (len(words) == 1 and words[0].has("month", "year")):
        return True
    return sum(token.has("figure") for token in words) > 1 and all(token.tags for token in words)


def _is_date_word(token: Token) -> bool:
    if token.has("which") or token.word.endswith(("tag", "woche", "fest")):
        return True
    return looks_temporal(token) and not token.has("count", "hour", "year")


def _gives_time(parts: Parts) -> bool:
    elapsed = "ahead" in parts and is_elapsed(parts["ahead"])
    return elapsed or not parts.keys().isdisjoint({"clock", "part", "daily", "all_day", "zone"})


def _resolve(parts: Parts, locale: Locale) -> tuple[date, Repeat | None]:
    parts, today = in_date_order(parts, locale.date_order), locale.now.date()
    if _STRETCHES & parts.keys():
        raise Doubt("A to-do has one due date and no end. Give one day, or make it an event.")
    if parts.keys() - {"by"} == {"ahead"}:
        return after(locale.now, parts["ahead"]).date(), None
    repeat = find_repeat(parts, today, today) if repeats(parts) else None
    day = repeat.first if repeat else find_day(parts, today)
    if day < today:
        raise Doubt(f"{spoken(day)} is already past. Give a later day, or write “📅 {day}”.")
    if not repeat and "month" in parts and parts.keys().isdisjoint(_FIXES_THE_YEAR):
        _check_not_overdue(day, today)
    return day, repeat


def _check_not_overdue(day: date, today: date) -> None:
    """On 13 January, "by 12 January" is more likely overdue than a year off."""
    last = day - relativedelta(years=1)
    # Hardly anybody sets a deadline for December in January.
    if 0 < (today - last).days <= (14 if last.year == today.year else 45):
        raise Doubt(f"{spoken(last)} has just passed. Write “📅 {last}”, or add the year.")
