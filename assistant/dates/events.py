"""The date of an event or a reminder, separated from its title."""

import re
from datetime import datetime

from assistant.base.patterns import regex
from assistant.dates import cues
from assistant.dates.days import is_elapsed, names_day, repeats
from assistant.dates.deadlines import may_be_past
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
from assistant.dates.times_of_day import HALF_DAY, HOUR, as_clock, start_times
from assistant.dates.tokens import Token
from assistant.dates.values import Doubt, Locale, Parts
from assistant.dates.when import Purpose, When, resolve
from assistant.dates.writing import resolve_as_written

_EXAMPLE = "Write it in one piece at the end, like “on 14 March at 16:30”."
_TWO_DATES = "The line names two dates. Give each reminder or event a line of its own."
_LATER_LINK = regex(r" (?:to|an|daran)\b", re.IGNORECASE)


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
    if elsewhere or not is_whole_date(line.tokens, span):
        raise Doubt(f"It is not clear which words are the date. {_EXAMPLE}")
    if joins_another_date(line, span):
        raise Doubt(_TWO_DATES)
    rest = line.without(span)
    scope = scope_of(line, span) if purpose is Purpose.REMINDER else Scope.TASK
    if scope is Scope.ELSEWHERE and not is_statement:
        raise Doubt(
            f"“{line.words(span)}” may be part of what to remind you of. "
            "Say when to ring straight after “remind me”."
        )
    if scope is Scope.EITHER and may_be_past(line, span, locale):
        raise Doubt(f"“{line.words(span)}” may be a day that has passed. Add the year.")
    when = _resolved(span.readings, rest, purpose, locale)
    return rest if scope is Scope.TASK else words, when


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
    if link in (",", ":") and not is_whole_date(line.tokens, span):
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
        is_own = not line.is_topic(span) and scope_of(line, span) is not Scope.ELSEWHERE
        if is_own and any(map(repeats, span.readings)):
            raise Doubt("The day and the repeat stand apart. Write them together.")
        if is_own and has_time and title[line.tokens[span.end - 1].end :].startswith(" to "):
            raise Doubt(_TWO_DATES)
        if is_own and not has_day and any(map(_has_day, span.readings)):
            raise Doubt("The day and the time stand apart. Write them together.")
    if closing and closing.start and not has_time and not any(map(_has_day, closing.readings)):
        span = line.keeping_particle(closing)
        if is_whole_date(line.tokens, span) and scope_of(line, span) is not Scope.ELSEWHERE:
            pairs = [(day, time) for day in readings for time in span.readings]
            if joined := [day | time for day, time in pairs if day.keys().isdisjoint(time)]:
                readings, title = joined, title[:-WINDOW] + line.without(span)
    title = title.removesuffix(", please").removesuffix(", bitte")
    return title, _resolved(readings, title, Purpose.REMINDER, locale)


def _before_place(line: Line) -> Span | None:
    """The date before a place or a person, as in "Lunch on Friday at 12 with Anna"."""
    span = line.inner("on", "at", "from", "every", "day_word", "weekday", "which")
    placed = span and span.end < len(line.tokens) and line.tokens[span.end].has("place")
    return span if placed else None


def _resolved(readings: list[Parts], title: str, purpose: Purpose, locale: Locale) -> When:
    rest = Line(title[-WINDOW:], locale)

    def checked(parts: Parts, locale: Locale) -> When:
        when = resolve(parts, purpose, locale)
        _check_hour(parts, when, rest, purpose)
        return when

    return resolve_as_written(readings, checked, locale)


def _has_day(parts: Parts) -> bool:
    return names_day(parts) or repeats(parts)


def _has_time(parts: Parts) -> bool:
    return "clock" in parts or ("ahead" in parts and parts["ahead"]["unit"].name == "minute")


# What follows checks the time that was read against what the rest of the line says about when.


_SECOND_TIME = "The line names a second time. Give one day and time, in one piece."
_NO_TIME = "The reminder could ring too late or too early. Give it a time of its own."
_BOUNDS = frozenset({"before", "after", "by", "until", "vor", "nach", "bis", "ab"})
_LOOSE_TIME = regex(
    r"\b(?:0\d[0-5]\d\b|\d\d?-uhr\b|first (?:thing|train|bus|ferry|flight)\b"
    r"|früh(?!ling|jahr|er))",
    re.IGNORECASE,
)
_LOOKALIKES = ("morgen", "fortnight", "weihnachten", "nachtrag", "npm", "rpm")
_LEADS_UP_TO = 6 * HOUR


def _check_hour(parts: Parts, when: When, title: Line, purpose: Purpose) -> None:
    """Raises Doubt where the title speaks against the time that was read, or assumed."""
    if not isinstance(when.start, datetime) or ("ahead" in parts and is_elapsed(parts["ahead"])):
        return
    minute = when.start.hour * HOUR + when.start.minute
    is_bare = "clock" in parts and "daily" not in parts and len(start_times(parts)) > 1
    if is_bare:
        _check_bare(parts, minute, title, purpose)
    for span in title.dates():
        stated = next((each for each in span.readings if "clock" in each), None)
        if stated is None:
            continue
        if "clock" not in parts:
            if not _leaves_time(parts, minute, title, span, stated):
                raise Doubt(_NO_TIME)
        elif not title.is_topic(span) and (
            purpose is Purpose.EVENT or not _leads_up(minute, stated, is_bare=is_bare)
        ):
            raise Doubt(_SECOND_TIME)
    if parts.keys().isdisjoint({"clock", "part"}) and _hints_at_a_time(title):
        raise Doubt(_NO_TIME)


def _leaves_time(parts: Parts, minute: int, title: Line, span: Span, stated: Parts) -> bool:
    """Whether the usual hour is early enough for a time that is not the reminder's own.

    It is for "tomorrow that the shop shuts at 3", and not for "tomorrow to take the 6am bus".
    """
    before = [token.word for token in title.tokens[: span.start]]
    is_fact = not (cues.STATE | cues.CLAUSE).isdisjoint(before)
    if not (is_fact or title.is_topic(span) or "part" in parts):
        return False
    times = start_times(stated)
    may_be_early = len(times) > 1 and min(times) // HOUR == 6
    return (
        _has_day(stated)
        or _is_night_before(minute, times)
        or (times[0] > minute and not may_be_early)
    )


def _leads_up(minute: int, stated: Parts, *, is_bare: bool) -> bool:
    """Whether it rings ahead of the stated time, as in "at 14:00 to leave for the 15:00 train"."""
    times = start_times(stated)
    if is_bare:
        return _has_day(stated) or any(0 <= time - minute <= _LEADS_UP_TO for time in times)
    return _has_day(stated) or max(times) >= minute or _is_night_before(minute, times)


def _is_night_before(minute: int, times: list[int]) -> bool:
    return minute >= 18 * HOUR and max(times) < HALF_DAY


def _hints_at_a_time(title: Line) -> bool:
    """True for "before 8", "the 7.15 train", "after work" and "the evening pills"."""
    words = [token.word for token in title.tokens]
    for position, token in enumerate(title.tokens):
        leading = words[max(position - 2, 0) : position]
        if token.has("hour") and _is_an_hour(leading[-1:], title.tokens[position + 1 :][:1]):
            return True
        by_the_day = token.word in cues.DAY_PARTS and not _BOUNDS.isdisjoint(leading)
        part = token.tags.get("part") or token.tags.get("part_noun") or "morning"
        is_aside = not (cues.TOPIC | cues.PLANNING).isdisjoint(words[:position])
        if (by_the_day or part != "morning" or token.word in cues.TIMES_OF_DAY) and not is_aside:
            return True
    return _LOOSE_TIME.search(title.text) is not None


def _is_an_hour(before: list[str], after: list[Token]) -> bool:
    """True for the number in "by 7" or "the eight thirty", and false in "the two lamps"."""
    goes_on = any(token.has("minute", "oclock", "dot", "dash") for token in after)
    is_named = goes_on and not {"the", "den", "dem"}.isdisjoint(before)
    return is_named or not (_BOUNDS | {"half", "halb", "past"}).isdisjoint(before)


def _check_bare(parts: Parts, minute: int, title: Line, purpose: Purpose) -> None:
    """The rule for bare hours would put "dinner at 8" in the morning, and waking at 5 at dusk."""
    words = [word for token in title.tokens for word in token.word.replace("p m", "pm").split()]
    is_late, is_early = _has_stem(words, cues.LATE_PART), _has_stem(words, cues.EARLY_PART)
    is_night = _has_stem(words, ("night", "nacht", "nachts"))
    hour = minute % HALF_DAY // HOUR
    if hour == 6 or purpose is Purpose.EVENT or cues.PLANNING.isdisjoint(words):
        is_late |= _has_stem(words, cues.EVENING_STEMS) or not cues.EVENING.isdisjoint(words)
        hints_early = _has_stem(words, cues.MORNING_STEMS) or not cues.MORNING.isdisjoint(words)
        hints_early |= "get up" in title.text.lower()
        is_early |= hints_early and hour > 2
    if hour == 6 and _has_day(parts) and parts.get("day_word") != 0:
        unsure = is_early or not is_late  # As many people get up then as come home.
    else:
        unsure = is_late if minute < HALF_DAY else is_early or (is_night and hour < 5)
    if unsure:
        early, late = map(as_clock, sorted(start_times(parts)))
        raise Doubt(f"That can be {early} or {late}. Write one of the two.")


def _has_stem(words: list[str], stems: tuple[str, ...]) -> bool:
    """A stem counts at either end of a word, as in "goodnight" and "Abendtabletten"."""
    others = (word for word in words if word not in _LOOKALIKES)
    return any(word.startswith(stems) or word.endswith(stems) for word in others)
