"""The English and German words for dates, each with what it can mean.

Spellings are in lower case, without dots, hyphens or apostrophes.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from assistant.base.words import GERMAN_NUMBERS, GERMAN_WEEKDAYS, NUMBERS, WEEKDAYS, declined
from assistant.dates.holidays import HOLIDAYS
from assistant.dates.values import (
    DAY,
    FORTNIGHT,
    HOUR,
    LAST,
    MINUTE,
    MONTH,
    QUARTER,
    WEEK,
    YEAR,
    Unit,
)

Meaning = tuple[str, Any, str]
"""A tag, its value, and the spellings that have it, separated by commas."""


def meanings(languages: tuple[str, ...]) -> Iterator[Meaning]:
    """Every entry for these languages, after the punctuation that all of them share."""
    yield from _plain(dot=".", slash="/, \\", dash="-, –, —", to="-, –, —", colon=":", at="@")
    yield from _plain(and_="&, +", open="(", close=")", label="#, §, $, €, £")
    yield "zone", "UTC", "utc"
    for language in languages:
        if words := {"en": _english, "de": _german}.get(language):
            yield from words()
            yield from _holidays(language)


def _plain(**spellings: str) -> Iterator[Meaning]:
    """Tags without a value. A final underscore lets a tag be a Python keyword."""
    return ((tag.rstrip("_"), True, words) for tag, words in spellings.items())


def _valued(tag: str, spellings: dict[Any, str]) -> Iterator[Meaning]:
    """One tag, with the spellings of each of its values."""
    return ((tag, value, words) for value, words in spellings.items())


def _numbered(tag: str, spellings: Iterable[str], start: int) -> Iterator[Meaning]:
    """One tag, whose values count up from `start`."""
    return ((tag, value, words) for value, words in enumerate(spellings, start))


def _idiom(spellings: str, **parts: Any) -> Meaning:
    """Words that fill several slots at once."""
    return ("idiom", parts, spellings)


_ENGLISH_SHORT_WEEKDAYS = "mon tue,tues wed,weds thu,thur,thurs fri sat sun"
_ENGLISH_MONTHS = (
    "january,jan february,feb march,mar april,apr may june,jun july,jul august,aug "
    "september,sep,sept october,oct november,nov december,dec"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)


def _english() -> Iterator[Meaning]:
    # Numbers
    numbers, ordinals = list(NUMBERS[1:]), _ORDINALS.split()
    ones, firsts = numbers[:9], ordinals[:9]
    for tens in ("twenty", "thirty", "forty", "fifty"):
        numbers += [tens, *(f"{tens} {one}" for one in ones)]
    ordinals += ["twentieth", *(f"twenty {nth}" for nth in firsts), "thirtieth", "thirty first"]
    yield from _numbered("number", numbers, 1)
    yield from _numbered("ordinal", ordinals, 1)
    yield from _numbered("year", (f"two thousand {n}, two thousand and {n}" for n in numbers), 2001)

    # Days
    yield from _numbered("weekday", WEEKDAYS, 0)
    yield from _numbered("weekday", _ENGLISH_SHORT_WEEKDAYS.split(), 0)
    yield from _numbered("month", _ENGLISH_MONTHS.split(), 1)
    days = ("yesterday", "today", "tomorrow, tmrw, tmr, tmrow, tomoz", "day after tomorrow")
    yield from _numbered("day_word", days, -1)
    yield from _valued("which", {0: "this, current", 1: "next, coming, upcoming"})
    yield from _valued("last", {LAST: "last, final"})
    yield from _valued("last_day", {LAST: "end, last day"})
    yield _idiom("week after next", weeks_ahead=2)
    yield _idiom("month end, eom", day=LAST, months_ahead=0)
    yield from _plain(coming="coming, upcoming, this coming, this upcoming", all_day="all day")

    # Times
    for part in ("morning", "afternoon", "evening", "night"):
        forms = (part, f"early {part}", f"late {part}")
        yield "part_noun", part, ",".join(forms)
        yield "part", part, ",".join(f"in the {form}" for form in forms)
        yield _idiom(f"this {part}", day_word=0, part=part)
    yield "part", "night", "at night"
    yield _idiom("tonight, tonite", day_word=0, part="night")
    yield from _valued("named_time", {12: "noon, midday, mid day, 12 noon", 24: "midnight"})
    yield from _valued("meridiem", {0: "am, a m", 12: "pm, p m"})
    yield from _valued("fraction", {15: "quarter, a quarter", 30: "half"})
    yield "half_hour", 30, "half"
    yield from _plain(oclock="oclock, o clock, h", past="past, after", short_of="to, before, till")

    # Lengths of time
    units = {
        MINUTE: "minute, minutes, min, mins",
        HOUR: "hour, hours, hr, hrs, h",
        DAY: "day, days",
        WEEK: "week, weeks, wk, wks",
        FORTNIGHT: "fortnight, fortnights",
        MONTH: "month, months",
        YEAR: "year, years, yr, yrs",
    }
    yield from _valued("unit", units)
    fractions = {
        Unit("minute", 15): "quarter of an hour, quarter hour",
        Unit("minute", 30): "half an hour, half hour",
        Unit("month", 6): "half a year",
    }
    yield from _valued("fraction_unit", fractions)
    yield "count", 1, "a, an"
    yield from _plain(and_a_half="and a half", later="later, from now, hence", time_word="time")

    # Recurrence
    yield from _numbered("plural_weekday", (f"{day}s" for day in WEEKDAYS), 0)
    frequencies = {
        DAY: "daily, everyday",
        WEEK: "weekly",
        FORTNIGHT: "fortnightly",
        MONTH: "monthly",
        QUARTER: "quarterly, every quarter",
        YEAR: "yearly, annually",
    }
    yield from _valued("frequency", frequencies)
    workdays = "weekdays, every weekday, each weekday, every workday, every working day"
    yield _idiom(workdays, every=True, workdays=True)
    yield "other", 2, "other"
    yield from _plain(every="every, each", times="times")

    # Prepositions and other small words
    yield from _plain(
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

    # These words are no part of a date that we read, but bear on one that stands beside them.
    yield from _plain(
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


_GERMAN_WEEKDAYS = [day.replace("samstag", "samstag,sonnabend") for day in GERMAN_WEEKDAYS]
_GERMAN_SHORT_WEEKDAYS = "mo di mi do fr sa so"
_GERMAN_MONTHS = (
    "januar,jänner,jan februar,feber,feb märz,mär,mrz april,apr mai juni,jun juli,jul august,aug "
    "september,sep,sept oktober,okt november,nov dezember,dez"
)
_IRREGULAR_ORDINALS = {1: "erst", 3: "dritt", 7: "siebt", 8: "acht"}
_PARTS_OF_DAY = {
    "morgen": "morning",
    "vormittag": "morning",
    "mittag": "midday",
    "nachmittag": "afternoon",
    "abend": "evening",
    "nacht": "night",
}


def _german() -> Iterator[Meaning]:
    # Numbers
    numbers = ["ein", *GERMAN_NUMBERS[2:]]
    ones = numbers[:9]
    for tens in ("zwanzig", "dreißig", "vierzig", "fünfzig"):
        numbers += [tens, *(f"{one}und{tens}" for one in ones)]
    for value, word in enumerate(numbers[:31], 1):
        stem = _IRREGULAR_ORDINALS.get(value, word + ("t" if value < 20 else "st"))
        yield "ordinal", value, declined(stem)
    yield from _numbered("number", ["eins, ein uhr", *numbers[1:]], 1)
    yield from _numbered("year", (f"zweitausend{word}" for word in numbers[1:]), 2002)

    # Days
    yield from _numbered("weekday", _GERMAN_WEEKDAYS, 0)
    yield from _numbered("weekday", _GERMAN_SHORT_WEEKDAYS.split(), 0)
    yield from _numbered("month", _GERMAN_MONTHS.split(), 1)
    yield from _numbered("day_word", ("vorgestern", "gestern", "heute", "morgen", "übermorgen"), -2)
    which = (declined("dies"), declined("nächst", "kommend"), declined("übernächst"))
    yield from _numbered("which", which, 0)
    yield "last", LAST, declined("letzt")
    yield "last_day", LAST, "ende, letzten tag, letzter tag"
    yield _idiom("monatsende", day=LAST, months_ahead=0)
    yield from _plain(coming=declined("kommend"), all_day="ganztägig, ganztags, den ganzen tag")

    # Times
    for noun, part in _PARTS_OF_DAY.items():
        qualified = f"früh{noun}, spät{noun}, frühen {noun}, späten {noun}, früher {noun}"
        yield "part", part, f"{noun}s, früh{noun}s, spät{noun}s, früh {noun}s, spät {noun}s"
        yield "part_noun", part, f"{qualified}, später {noun}, am frühen {noun}, am späten {noun}"
        yield "part_noun", part, f"am {noun}, früh am {noun}, spät am {noun}"
        # "Morgen" is tomorrow, except directly after a weekday or "jeden".
        yield ("morgen" if noun == "morgen" else "part_noun"), part, noun
    yield from _valued("part_noun", {"morning": "früh, in der früh", "night": "in der nacht"})
    yield _idiom("heute morgen", day_word=0, part="morning")
    yield "named_time", 24, "mitternacht"
    yield "fraction", 15, "viertel"
    yield from _valued("half_hour", {-30: "halb", -15: "dreiviertel, drei viertel"})
    yield from _plain(oclock="uhr, h", past="nach", vor="vor")

    # Lengths of time
    units = {
        MINUTE: "minute, minuten, min",
        HOUR: "stunde, stunden, std, h",
        DAY: "tag, tage, tagen",
        WEEK: "woche, wochen",
        MONTH: "monat, monate, monaten, monats",
        YEAR: "jahr, jahre, jahren, jahres",
    }
    yield from _valued("unit", units)
    fractions = {
        Unit("minute", 15): "viertelstunde, viertel stunde",
        Unit("minute", 30): "halbe stunde, halben stunde",
        Unit("minute", 45): "dreiviertelstunde",
        Unit("month", 6): "halbes jahr, halben jahr",
    }
    yield from _valued("fraction_unit", fractions)
    halves = {1.5: "anderthalb, eineinhalb", 2.5: "zweieinhalb", 3.5: "dreieinhalb"}
    yield from _valued("count", {1: f"ein, {declined('ein')}", **halves})
    yield from _plain(later="später, ab jetzt")

    # Recurrence
    yield from _numbered(
        "plural_weekday", (f"{d}s".replace(",", "s,") for d in _GERMAN_WEEKDAYS), 0
    )
    frequencies = {
        DAY: "täglich",
        WEEK: "wöchentlich",
        FORTNIGHT: "zweiwöchentlich, vierzehntägig, 14 tägig",
        MONTH: "monatlich",
        QUARTER: "vierteljährlich, jedes quartal",
        YEAR: "jährlich",
    }
    yield from _valued("frequency", frequencies)
    workdays = "werktags, wochentags, jeden werktag, jeden wochentag, an werktagen"
    yield _idiom(workdays, every=True, workdays=True)
    yield from _plain(every=f"alle, {declined('jed')}", times="mal")

    # Prepositions and other small words
    yield from _plain(
        on="am, an, zu, zum",
        at="um, gegen",
        by="bis, bis spätestens, spätestens, spätestens bis, fällig, fällig bis, frist",
        the="der, den, dem, des, die, das",
        dem="am, zum, vom, der, den, dem, bis",
        of="im, in, des",
        in_="in",
        for_="für",
        from_="von, vom, ab",
        to="bis",
        between="zwischen",
        and_="und",
        after="nach",
        before="vor",
        please="bitte, danke",
        place="mit, bei, beim, in, im",
    )

    # These words are no part of a date that we read, but bear on one that stands beside them.
    yield from _plain(
        vague="oder, nicht, außer, seit, innerhalb, während, anfang, mitte, wochenende, werktag, "
        "werktage, werktagen, frühling, sommer, herbst, winter, sekunden, stündlich, irgendwann, "
        "bald, jetzt, etwa, ca, circa, kurz, spät, früher, frühestens, davor, danach, vorher, "
        "darauf, vorabend, kw, quartal, mez, mesz, ortszeit, advent, vatertag, jahresende, "
        "welt am sonntag, bild am sonntag, "
        + declined("vorig", "vergangen", "folgend", "darauffolgend"),
        also_a_word="mo, di, mi, do, fr, sa, so, mai, juli, august, jan, ein, eine, einen, mal, "
        "alle, tag, abend, nacht",
        label="kapitel, seite, abschnitt, teil, raum, zimmer, gleis, nr, nummer, version, schritt, "
        "lektion, folge, staffel, größe, tisch, linie, bus, übung, band, klasse, runde, rechnung",
        topic="für, über, wegen",
    )


def _holidays(language: str) -> Iterator[Meaning]:
    for holiday, english, german in HOLIDAYS:
        if names := {"en": english, "de": german}[language]:
            yield "holiday", holiday, names
