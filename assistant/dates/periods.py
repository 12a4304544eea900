"""The days that a question is about: "tomorrow", "Thursday", "next week"."""

import re
from datetime import date, timedelta

from assistant.base.patterns import regex
from assistant.base.text import show_time
from assistant.dates.values import Locale
from assistant.dates.writing import day_chosen, is_small_hours

_WEEK = regex(
    r"(?:this |the |(?:in )?dieser? |am |an diesem |dieses )?"
    r"(?P<next>next |(?:in der )?(?:n(?:ä|ae)chste|kommende)[nrs]? )?"
    r"(?:(?P<end>weekend|wochenende)|week|woche)",
    re.IGNORECASE,
)


def read_period(words: str, locale: Locale) -> tuple[date, date] | None:
    """Its first and last day, if the words are nothing else. A week ends on Sunday."""
    today = locale.now.date()
    words = re.sub(r"^(?:for|für) ", "", words, flags=re.IGNORECASE)
    if week := _WEEK.fullmatch(words):
        sunday = today + timedelta(6 - today.weekday() + 7 * bool(week["next"]))
        return max(today, sunday - timedelta(1 if week["end"] else 6)), sunday
    day = day_chosen(words, (), locale)
    if day and is_small_hours(locale) and words.lower() in ("tomorrow", "morgen"):
        return today, day  # Before going to bed, the owner may mean the day that has begun.
    return (day, day) if day else None


def show_period(first: date, last: date, today: date) -> str:
    start, end = show_time(first, today), show_time(last, today)
    return f"on {start}" if first == last else f"from {start} to {end}"
