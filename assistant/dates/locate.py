"""Separates the date of an event or a reminder from its title."""

import re

from assistant.dates.belonging import Belongs, belongs
from assistant.dates.days import names_day
from assistant.dates.deadlines import may_be_past
from assistant.dates.hours import check_hour
from assistant.dates.lexicon import Parts
from assistant.dates.line import WINDOW, Line
from assistant.dates.neighbours import (
    cut_is_sure,
    joins_another_date,
    looks_temporal,
    names_another_time,
)
from assistant.dates.parser import Span
from assistant.dates.repeats import repeats
from assistant.dates.resolve import Purpose, When, resolve
from assistant.dates.values import Doubt, Locale
from assistant.dates.writing import counted

_EXAMPLE = "Write it in one piece at the end, like “on 14 March at 16:30”."
_TWO_DATES = "The line names two dates. Give each reminder or event a line of its own."
_LATER_LINK = re.compile(r" (?:to|an|daran)\b", re.IGNORECASE)


def find_when(
    words: str, purpose: Purpose, locale: Locale, *, is_statement: bool = False
) -> tuple[str, When]:
    """The title and the date, which ends the words, begins them or stands before a place.

    A statement, as in "remind me that the fair is on Friday", rings on its own date and keeps it.
    """
    if len(words) > WINDOW:
        raise Doubt(f"The line is longer than {WINDOW} characters. Indent the details below it.")
    line = Line(words, locale)
    span = line.closing() or _before_place(line) or line.before_verb() or line.opening()
    if span is None:
        raise Doubt(f"No date was found for the {purpose.value}. {_EXAMPLE}")
    if purpose is Purpose.REMINDER:
        span = line.keeping_particle(span)
    title = line.tokens[: span.start] + line.tokens[span.end :]
    has_day, has_time = any(map(_has_day, span.readings)), any(map(_has_time, span.readings))
    elsewhere = names_another_time(title, has_day=has_day, has_time=has_time)
    if elsewhere or not cut_is_sure(line.tokens, span):
        raise Doubt(f"It is not clear which words are the date. {_EXAMPLE}")
    if joins_another_date(line, span):
        raise Doubt(_TWO_DATES)
    rest = line.without(span)
    owner = belongs(line, span) if purpose is Purpose.REMINDER else Belongs.TO_THE_TASK
    if owner is Belongs.ELSEWHERE and not is_statement:
        raise Doubt(
            f"“{line.words(span)}” may be part of what to remind you of. "
            "Say when to ring straight after “remind me”."
        )
    if owner is Belongs.TO_EITHER and may_be_past(line, span, locale):
        raise Doubt(f"“{line.words(span)}” may be a day that has passed. Add the year.")
    when = _resolved(span.readings, rest, purpose, locale)
    return rest if owner is Belongs.TO_THE_TASK else words, when


def find_when_before(link: re.Pattern[str], words: str, locale: Locale) -> tuple[str, When] | None:
    """For a reminder of the form DATE LINK TITLE: "tomorrow at 9 to call"."""
    line = Line(words[:WINDOW], locale)
    for span in line.spans(0):
        if found := link.match(words, line.tokens[span.end - 1].end):
            title = words[found.end() :]
            if _date_goes_on(found[0].strip().lower(), title, line, span):
                return None
            if joins_another_date(Line(title[:WINDOW], locale), None):
                raise Doubt(_TWO_DATES)
            if found[0].rstrip().lower().endswith(("that", "dass")):
                return title, _resolved(span.readings, title, Purpose.REMINDER, locale)
            return _completed(span.readings, title, locale)
    return None


def opens_with_time(words: str, locale: Locale) -> bool:
    """Whether a date with a time of day leads straight to the title: "tomorrow 9am call Ben"."""
    line = Line(words[:WINDOW], locale)
    span = line.opening()
    if not span or not all(map(_has_time, span.readings)):
        return False
    title = line.tokens[span.end :]
    zoned = any(token.has("time_word") for token in title[:3])  # "at 9 New York time"
    return bool(title) and not (title[0].tags or zoned or _LATER_LINK.search(words[:WINDOW]))


def _date_goes_on(link: str, title: str, line: Line, span: Span) -> bool:
    """Whether the link is part of a date that we cannot read: "Monday of Holy Week to call"."""
    if link in (",", ":") and not cut_is_sure(line.tokens, span):
        return True
    linked_later = _LATER_LINK.search(title[:WINDOW])
    following = [token for token in line.tokens[span.end + 1 :][:2] if not token.has("the")]
    temporal = any(looks_temporal(token) for token in following[:1])
    return bool(linked_later) and (link in (",", "of") or (link in ("about", "an") and temporal))


def _completed(readings: list[Parts], title: str, locale: Locale) -> tuple[str, When]:
    """A time that ends the title completes a day before it: "tomorrow to call Ben at 5"."""
    line = Line(title[-WINDOW:], locale)
    has_day, has_time = any(map(_has_day, readings)), any(map(_has_time, readings))
    closing = line.closing()
    for span in [*line.dates(), closing] if closing and closing.start else line.dates():
        is_own = not line.is_topic(span) and belongs(line, span) is not Belongs.ELSEWHERE
        if is_own and any(map(repeats, span.readings)):
            raise Doubt("The day and the repeat stand apart. Write them together.")
        if is_own and has_time and title[line.tokens[span.end - 1].end :].startswith(" to "):
            raise Doubt(_TWO_DATES)
        if is_own and not has_day and any(map(_has_day, span.readings)):
            raise Doubt("The day and the time stand apart. Write them together.")
    if closing and closing.start and not has_time and not any(map(_has_day, closing.readings)):
        span = line.keeping_particle(closing)
        if cut_is_sure(line.tokens, span) and belongs(line, span) is not Belongs.ELSEWHERE:
            pairs = [(day, time) for day in readings for time in span.readings]
            if joined := [day | time for day, time in pairs if day.keys().isdisjoint(time)]:
                readings, title = joined, title[:-WINDOW] + line.without(span)
    title = title.removesuffix(", please").removesuffix(", bitte")
    return title, _resolved(readings, title, Purpose.REMINDER, locale)


def _before_place(line: Line) -> Span | None:
    """As in "Lunch on Friday at 12 with Anna"."""
    span = line.inner("on", "at", "from", "every", "day_word", "weekday", "which")
    placed = span and span.end < len(line.tokens) and line.tokens[span.end].has("place")
    return span if placed else None


def _resolved(readings: list[Parts], title: str, purpose: Purpose, locale: Locale) -> When:
    rest = Line(title[-WINDOW:], locale)

    def checked(parts: Parts, locale: Locale) -> When:
        when = resolve(parts, purpose, locale)
        check_hour(parts, when, rest, purpose)
        return when

    return counted(readings, checked, locale)


def _has_day(parts: Parts) -> bool:
    return names_day(parts) or repeats(parts)


def _has_time(parts: Parts) -> bool:
    return "clock" in parts or ("ahead" in parts and parts["ahead"]["unit"].name == "minute")
