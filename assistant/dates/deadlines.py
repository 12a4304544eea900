"""The due date of a to-do. It needs none, so words that only might be one stay in the title."""

from datetime import date
from typing import NamedTuple

from assistant.dates.amounts import after, is_elapsed
from assistant.dates.days import find_day, in_date_order, names_day, spoken
from assistant.dates.lexicon import Parts
from assistant.dates.line import WINDOW, Line
from assistant.dates.neighbours import cut_is_sure, looks_temporal, names_another_time
from assistant.dates.parser import Span
from assistant.dates.repeats import Repeat, find_repeat, repeats
from assistant.dates.resolve import only_result
from assistant.dates.tokens import Token
from assistant.dates.values import Doubt, Locale

_UNREAD = "The due date is not clear. Write it at the end, like “by 14 March”."
# In "ask whether the shop opens on Sunday", the day belongs to the question.
_ASKING = {"whether", "if", "ob"}
_STRETCHES = {"until", "last", "duration", "repetitions"}


class Due(NamedTuple):
    title: str
    day: date | None = None
    repeat: Repeat | None = None


def find_due(words: str, locale: Locale) -> Due:
    """Raises Doubt only where the owner plainly gave a date, as after "by", that is not sure."""
    line = Line(words[-WINDOW:], locale)
    found = _candidate(line, whole=len(words) <= WINDOW)
    span = _as_deadline(line, found) if found else None
    if span is None:
        only_a_time = found and line.tokens[found.start].has("by") and found.end == len(line.tokens)
        if _promises_date(line.tokens) and not only_a_time:
            raise Doubt(_UNREAD)
        return Due(words)
    announced = line.tokens[span.start].has("by", "on", "every")
    try:
        day, repeat = only_result(span.readings, lambda parts: _resolve(parts, locale))
    except Doubt:
        if announced:
            raise
        return Due(words)
    if not announced and any(_may_be_past(parts, day, locale) for parts in span.readings):
        return Due(words)
    # A to-do has no field for a time of day, so the words that give one stay.
    keep = any(map(_gives_time, span.readings))
    return Due(words if keep else words[:-WINDOW] + line.without(span), day, repeat)


def read_due(words: str, locale: Locale) -> date:
    """The first day of words that are nothing but a date or a recurrence."""
    span = Line(words, locale).closing()
    if span is None or span.start:
        raise Doubt(f"“{words}” needs a first due date. Add one, like “📅 2027-03-31”.")
    return only_result(span.readings, lambda parts: _resolve(parts, locale))[0]


def _candidate(line: Line, *, whole: bool) -> Span | None:
    if span := line.closing() or line.inner("by") or line.before_verb():
        return span
    opens = whole and line.tokens and line.tokens[0].has("by", "on", "day_word")
    return line.opening() if opens else None


def _as_deadline(line: Line, span: Span) -> Span | None:
    span = line.keeping_particle(span)
    inside = line.tokens[span.start : span.end]
    title = line.tokens[: span.start] + line.tokens[span.end :]
    dated = [parts for parts in span.readings if names_day(parts) or repeats(parts)]
    if not title or not dated or not _is_announced(inside, dated[0]) or _is_name(line, span):
        return None
    closes = inside[0].has("by") and span.end == len(line.tokens)
    disputed = names_another_time(title, has_day=True, has_time=True)
    disputed |= any(token.word in _ASKING for token in title)
    sure = closes or (cut_is_sure(line.tokens, span) and not disputed)
    return span._replace(readings=dated) if sure else None


def _is_announced(inside: list[Token], parts: Parts) -> bool:
    """Whether these words say when, unlike those in "plan Christmas" or "install 1.2.30"."""
    if inside[0].has("by", "on", "every") or repeats(parts):
        return True
    if inside[0].has("from", "between") or "holiday" in parts or "shift" in parts:
        return False
    spelled_out = any(token.has("month", "year") for token in inside)
    return spelled_out or not parts.keys().isdisjoint({"day_word", "weekday", "ahead"})


def _is_name(line: Line, span: Span) -> bool:
    """Capitals give away "Guardian Weekly" and "The Day After Tomorrow"."""
    first, last = line.tokens[span.start], line.tokens[span.end - 1]
    words = line.text[first.start : last.end]
    unusual = last.has("frequency") or (last.has("day_word") and "After" in words)
    return span.start > 0 and unusual and words.istitle()


def _may_be_past(parts: Parts, day: date, locale: Locale) -> bool:
    """On 13 January, "file minutes 12 January" speaks of yesterday and not of next year."""
    return "month" in parts and "year" not in parts and (day - locale.now.date()).days > 270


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
    return day, repeat
