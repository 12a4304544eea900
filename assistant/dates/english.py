"""English words for dates. Spellings are in lower case, without dots, hyphens or apostrophes."""

from collections.abc import Iterator

from assistant.dates import lexicon as lx
from assistant.dates.lexicon import Meaning, counted, idiom, plain, valued

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_SHORT_WEEKDAYS = "mon tue,tues wed,weds thu,thur,thurs fri sat sun"
_MONTHS = (
    "january,jan february,feb march,mar april,apr may june,jun july,jul august,aug "
    "september,sep,sept october,oct november,nov december,dec"
)
_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)


def meanings() -> Iterator[Meaning]:
    yield from _numbers()
    yield from _days()
    yield from _times()
    yield from _amounts()
    yield from _repeats()
    yield from _small_words()
    yield from _warnings()


def _numbers() -> Iterator[Meaning]:
    numbers, ordinals = _NUMBERS.split(), _ORDINALS.split()
    ones, firsts = numbers[:9], ordinals[:9]
    for tens in ("twenty", "thirty", "forty", "fifty"):
        numbers += [tens, *(f"{tens} {one}" for one in ones)]
    ordinals += ["twentieth", *(f"twenty {nth}" for nth in firsts), "thirtieth", "thirty first"]
    yield from counted("number", numbers, 1)
    yield from counted("ordinal", ordinals, 1)
    yield from counted("year", (f"two thousand {n}, two thousand and {n}" for n in numbers), 2001)


def _days() -> Iterator[Meaning]:
    yield from counted("weekday", _WEEKDAYS.split(), 0)
    yield from counted("weekday", _SHORT_WEEKDAYS.split(), 0)
    yield from counted("month", _MONTHS.split(), 1)
    days = ("yesterday", "today", "tomorrow, tmrw, tmr, tmrow, tomoz", "day after tomorrow")
    yield from counted("day_word", days, -1)
    yield from valued("which", {0: "this, current", 1: "next, coming, upcoming"})
    yield from valued("last", {lx.LAST: "last, final"})
    yield from valued("last_day", {lx.LAST: "end, last day"})
    yield idiom("week after next", weeks_ahead=2)
    yield idiom("month end, eom", day=lx.LAST, months_ahead=0)
    yield from plain(coming="coming, upcoming, this coming, this upcoming", all_day="all day")


def _times() -> Iterator[Meaning]:
    for part in ("morning", "afternoon", "evening", "night"):
        forms = (part, f"early {part}", f"late {part}")
        yield "part_noun", part, ",".join(forms)
        yield "part", part, ",".join(f"in the {form}" for form in forms)
        yield idiom(f"this {part}", day_word=0, part=part)
    yield "part", "night", "at night"
    yield idiom("tonight, tonite", day_word=0, part="night")
    yield from valued("named_time", {12: "noon, midday, mid day, 12 noon", 24: "midnight"})
    yield from valued("meridiem", {0: "am, a m", 12: "pm, p m"})
    yield from valued("fraction", {15: "quarter, a quarter", 30: "half"})
    yield "half_hour", 30, "half"
    yield from plain(oclock="oclock, o clock, h", past="past, after", short_of="to, before, till")


def _amounts() -> Iterator[Meaning]:
    units = {
        lx.MINUTE: "minute, minutes, min, mins",
        lx.HOUR: "hour, hours, hr, hrs, h",
        lx.DAY: "day, days",
        lx.WEEK: "week, weeks, wk, wks",
        lx.FORTNIGHT: "fortnight, fortnights",
        lx.MONTH: "month, months",
        lx.YEAR: "year, years, yr, yrs",
    }
    yield from valued("unit", units)
    fractions = {
        lx.Unit("minute", 15): "quarter of an hour, quarter hour",
        lx.Unit("minute", 30): "half an hour, half hour",
        lx.Unit("month", 6): "half a year",
    }
    yield from valued("fraction_unit", fractions)
    yield "count", 1, "a, an"
    yield from plain(and_a_half="and a half", later="later, from now, hence", time_word="time")


def _repeats() -> Iterator[Meaning]:
    yield from counted("plural_weekday", (f"{day}s" for day in _WEEKDAYS.split()), 0)
    frequencies = {
        lx.DAY: "daily, everyday",
        lx.WEEK: "weekly",
        lx.FORTNIGHT: "fortnightly",
        lx.MONTH: "monthly",
        lx.QUARTER: "quarterly, every quarter",
        lx.YEAR: "yearly, annually",
    }
    yield from valued("frequency", frequencies)
    workdays = "weekdays, every weekday, each weekday, every workday, every working day"
    yield idiom(workdays, every=True, workdays=True)
    yield "other", 2, "other"
    yield from plain(every="every, each", times="times")


def _small_words() -> Iterator[Meaning]:
    return plain(
        on="on",
        at="at, around, at around, at about",
        by="by, due, due by, due on, until, till, no later than, deadline",
        the="the",
        of="of, in",
        in_="in",
        for_="for",
        from_="from, starting, starting on, starting from, beginning",
        to="to, until, till, til, through, thru",
        between="between",
        and_="and",
        after="after, from",
        before="before, prior to",
        please="please, thanks",
        place="with, at, in",
    )


def _warnings() -> Iterator[Meaning]:
    """Words that are no part of a date that we read, but bear on one that stands beside them."""
    return plain(
        vague="ago, or, not, except, unless, but, since, within, during, following, previous, "
        "prior, early, earlier, late, mid, middle, beginning, eve, eod, eow, cob, sometime, soon, "
        "weekend, weekends, weekday, spring, summer, autumn, fall, winter, seconds, secs, hourly, "
        "biweekly, twice, once, alternate, nxt, now, ish, approx, lunchtime, dawn, dusk, sunrise, "
        "sunset, business day, business days, working day, working days, cet, cest, gmt, bst, "
        "est, edt, cst, pst, pdt, local time, bank holiday, mothers day, fathers day, labour day, "
        "plough monday, fat tuesday, super tuesday, giving tuesday, remembrance sunday",
        also_a_word="sun, sat, may, march, mar, april, june, august, jan, a, an, h, time, day, "
        "night, morning, afternoon, evening, quarter, half, other, times, fall, spring, dawn, eve",
        label="chapter, page, pages, section, part, room, gate, platform, flat, floor, no, number, "
        "version, v, step, level, lesson, episode, season, size, table, line, bus, route, item, "
        "exercise, unit, volume, issue, round, grade, class, phase, sprint, ticket, invoice",
        topic="for, about, re",
    )
