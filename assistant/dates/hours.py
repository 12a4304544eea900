"""Holds the time of a reminder or an event against what the rest of its line says about when."""

import re
from datetime import datetime

from assistant.dates import cues
from assistant.dates.amounts import is_elapsed
from assistant.dates.days import names_day
from assistant.dates.lexicon import Parts
from assistant.dates.line import Line
from assistant.dates.parser import Span
from assistant.dates.repeats import repeats
from assistant.dates.resolve import Purpose, When
from assistant.dates.times import HALF_DAY, HOUR, as_clock, start_times
from assistant.dates.tokens import Token
from assistant.dates.values import Doubt

_SECOND_TIME = "The line names a second time. Give one day and time, in one piece."
_NO_TIME = "The reminder could ring too late or too early. Give it a time of its own."
_BOUNDS = frozenset({"before", "after", "by", "until", "vor", "nach", "bis", "ab"})
_LOOSE_TIME = re.compile(
    r"\b(?:0\d[0-5]\d\b|\d\d?-uhr\b|first (?:thing|train|bus|ferry|flight)\b"
    r"|früh(?!ling|jahr|er))",
    re.IGNORECASE,
)
_LOOKALIKES = ("morgen", "fortnight", "weihnachten", "nachtrag", "npm", "rpm")
_LEADS_UP_TO = 6 * HOUR


def check_hour(parts: Parts, when: When, title: Line, purpose: Purpose) -> None:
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
    """As in "at 14:00 to leave for the 15:00 train"."""
    times = start_times(stated)
    if is_bare:
        return _has_day(stated) or any(0 <= time - minute <= _LEADS_UP_TO for time in times)
    return _has_day(stated) or max(times) >= minute or _is_night_before(minute, times)


def _is_night_before(minute: int, times: list[int]) -> bool:
    return minute >= 18 * HOUR and max(times) < HALF_DAY


def _hints_at_a_time(title: Line) -> bool:
    """As "before 8", "the 7.15 train", "after work" and "the evening pills" do."""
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
    """The number in "by 7", "half six" and "the eight thirty" is, and not in "the two lamps"."""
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
        unsure = is_early or not is_late  # as many get up then as come home
    else:
        unsure = is_late if minute < HALF_DAY else is_early or (is_night and hour < 5)
    if unsure:
        early, late = map(as_clock, sorted(start_times(parts)))
        raise Doubt(f"That can be {early} or {late}. Write one of the two.")


def _has_stem(words: list[str], stems: tuple[str, ...]) -> bool:
    """At either end of a word, as in "goodnight" and "Abendtabletten"."""
    others = (word for word in words if word not in _LOOKALIKES)
    return any(word.startswith(stems) or word.endswith(stems) for word in others)


def _has_day(parts: Parts) -> bool:
    return names_day(parts) or repeats(parts)
