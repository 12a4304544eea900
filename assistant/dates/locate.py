"""Separates the date of an event or a reminder from its title."""

import re

from assistant.dates.days import names_day
from assistant.dates.lexicon import Parts
from assistant.dates.line import WINDOW, Line
from assistant.dates.neighbours import cut_is_sure, looks_temporal, names_another_time
from assistant.dates.parser import Span
from assistant.dates.repeats import repeats
from assistant.dates.resolve import Purpose, When, only_result, resolve
from assistant.dates.times import HALF_DAY, HOUR, as_clock, start_times, usual_time
from assistant.dates.tokens import Token
from assistant.dates.values import Doubt, Locale

_EXAMPLE = "Write it in one piece at the end, like “on 14 March at 16:30”."
_LATER_LINK = re.compile(r" (?:to|an|daran)\b", re.IGNORECASE)


def find_when(words: str, purpose: Purpose, locale: Locale) -> tuple[str, When]:
    """The title and the date, which ends the words, begins them or stands before a place."""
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
    return line.without(span), _resolved(span.readings, title, purpose, locale)


def find_when_before(link: re.Pattern[str], words: str, locale: Locale) -> tuple[str, When] | None:
    """For a reminder of the form DATE LINK TITLE: "tomorrow at 9 to call"."""
    line = Line(words[:WINDOW], locale)
    for span in line.spans(0):
        if found := link.match(words, line.tokens[span.end - 1].end):
            title = words[found.end() :]
            if _date_goes_on(found[0].strip().lower(), title, line, span):
                return None
            if found[0].rstrip().lower().endswith(("that", "dass")):
                return title, _before_statement(span.readings, title, locale)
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


def _before_statement(readings: list[Parts], statement: str, locale: Locale) -> When:
    """In "tomorrow that the shop shuts at 6", the last words do not say when to ring."""
    line = Line(statement[-WINDOW:], locale)
    when = _resolved(readings, line.tokens, Purpose.REMINDER, locale)
    if not any(map(_has_time, readings)) and (span := line.closing() or line.inner("at")):
        stated = [start_times(parts)[0] for parts in span.readings if "clock" in parts]
        if any(time <= usual_time(readings[0].get("part")) for time in stated):
            raise Doubt("The reminder could ring too late. Give it a time of its own.")
    return when


def _completed(readings: list[Parts], title: str, locale: Locale) -> tuple[str, When]:
    """A time that ends the title completes a day before it: "tomorrow to call Ben at 5"."""
    line = Line(title[-WINDOW:], locale)
    span = line.closing()
    if span and span.start and not line.tokens[span.start - 1].has("topic"):
        span = line.keeping_particle(span)
        day_follows = any(map(_has_day, span.readings))
        if day_follows and not any(map(_has_day, readings)):
            raise Doubt("The day and the time stand apart. Write them together.")
        if not day_follows and not any(map(_has_time, readings)) and cut_is_sure(line.tokens, span):
            pairs = [(day, time) for day in readings for time in span.readings]
            if joined := [day | time for day, time in pairs if day.keys().isdisjoint(time)]:
                readings, title = joined, title[:-WINDOW] + line.without(span)
    title = title.removesuffix(", please").removesuffix(", bitte")
    return title, _resolved(readings, line.tokens, Purpose.REMINDER, locale)


def _before_place(line: Line) -> Span | None:
    """As in "Lunch on Friday at 12 with Anna"."""
    span = line.inner("on", "at", "from", "every", "day_word", "weekday", "which")
    placed = span and span.end < len(line.tokens) and line.tokens[span.end].has("place")
    return span if placed else None


def _resolved(readings: list[Parts], title: list[Token], purpose: Purpose, locale: Locale) -> When:
    def checked(parts: Parts) -> When:
        _check_bare_hour(parts, title, purpose)
        return resolve(parts, purpose, locale)

    return only_result(readings, checked)


def _check_bare_hour(parts: Parts, title: list[Token], purpose: Purpose) -> None:
    """The rule for bare hours would put "dinner at 8" in the morning, and waking at 5 at dusk."""
    times = start_times(parts) if "clock" in parts and "daily" not in parts else []
    if len(times) < 2:
        return
    hour = min(times) // HOUR
    another_day = _has_day(parts) and parts.get("day_word") != 0
    contrary = "evening_thing" if times[0] < HALF_DAY else "morning_thing"
    # The title of a reminder says little about its hour: "at 9 to book dinner".
    telling = purpose is Purpose.EVENT or (another_day and hour in (4, 5))
    if hour == 6 and another_day:  # as many get up then as come home
        unsure = not any(token.has("evening_thing") for token in title)
    else:
        unsure = telling and any(token.has(contrary) for token in title)
    if unsure:
        early, late = map(as_clock, sorted(times))
        raise Doubt(f"That can be {early} or {late}. Write one of the two.")


def _has_day(parts: Parts) -> bool:
    return names_day(parts) or repeats(parts)


def _has_time(parts: Parts) -> bool:
    return "clock" in parts or ("ahead" in parts and parts["ahead"]["unit"].name == "minute")
