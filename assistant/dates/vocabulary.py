"""The English and German words for dates, each with what it can mean.

Spellings are in lower case, without dots, hyphens or apostrophes.
"""

from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from typing import Any

from dateutil.easter import easter

from assistant.base.words import GERMAN_NUMBERS, GERMAN_WEEKDAYS, NUMBERS, WEEKDAYS, declined
from assistant.dates.days import next_weekday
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


# Named days. One whose date depends on the country, such as Mother's Day, is left out.


_Holiday = Callable[[int], date]
"""Its date in a given year."""

_MONDAY, _WEDNESDAY, _THURSDAY, _FRIDAY, _SUNDAY = 0, 2, 3, 4, 6


def _fixed(month: int, day: int) -> _Holiday:
    return lambda year: date(year, month, day)


def _easter(days: int) -> _Holiday:
    return lambda year: easter(year) + timedelta(days)


def _first(weekday: int, month: int, day: int) -> _Holiday:
    """The first such weekday on or after that date."""
    return lambda year: next_weekday(weekday, date(year, month, day))


def _nth(number: int, stem: str, *nouns: str) -> str:
    forms = [str(number), *declined(stem).split(",")]
    return ",".join(f"{form} {noun}" for form in forms for noun in nouns)


_CHRISTMAS_DAYS = ("weihnachtstag", "weihnachtsfeiertag")

# The date, its English names and its German names.
_HOLIDAYS: tuple[tuple[_Holiday, str, str], ...] = (
    (_fixed(1, 1), "new years day, new year", "neujahr, neujahrstag"),
    (_fixed(1, 6), "epiphany", "dreikönigstag, heilige drei könige"),
    (_fixed(2, 2), "groundhog day, candlemas", "lichtmess, mariä lichtmess"),
    (_fixed(2, 14), "valentines day, valentines, st valentines day", "valentinstag"),
    (_fixed(3, 8), "international womens day", "frauentag, weltfrauentag"),
    (_fixed(3, 17), "st patricks day, saint patricks day, saint patrick", ""),
    (_fixed(3, 19), "", "josefstag"),
    (_fixed(4, 1), "april fools day, april fools", ""),
    (_fixed(4, 22), "earth day", ""),
    (_fixed(4, 30), "", "walpurgisnacht"),
    (_fixed(5, 1), "may day, international workers day", "tag der arbeit, maifeiertag"),
    (_fixed(6, 19), "juneteenth", ""),
    (_fixed(6, 24), "", "johannistag"),
    (_fixed(6, 27), "", "siebenschläfertag"),
    (_fixed(6, 29), "", "peter und paul"),
    (_fixed(7, 4), "independence day", ""),
    (_fixed(8, 1), "", "bundesfeiertag"),
    (_fixed(8, 8), "", "augsburger friedensfest, friedensfest"),
    (_fixed(8, 15), "", "mariä himmelfahrt, maria himmelfahrt"),
    (_fixed(10, 3), "german unity day", "tag der deutschen einheit"),
    (_fixed(10, 31), "halloween", "halloween, reformationstag, reformationsfest"),
    (_fixed(11, 1), "all saints day", "allerheiligen"),
    (_fixed(11, 2), "all souls day", "allerseelen"),
    (_fixed(11, 5), "bonfire night, guy fawkes night", ""),
    (_fixed(11, 11), "veterans day, remembrance day", "martinstag, sankt martin, st martin"),
    (_fixed(12, 4), "", "barbaratag"),
    (_fixed(12, 6), "st nicholas day", "nikolaus, nikolaustag"),
    (_fixed(12, 8), "", "mariä empfängnis"),
    (_fixed(12, 24), "christmas eve, xmas eve", "heiligabend, heilig abend, heiligen abend"),
    (_fixed(12, 25), "christmas, christmas day, xmas", "weihnachten, weihnachtstag"),
    (_fixed(12, 25), "", _nth(1, "erst", *_CHRISTMAS_DAYS)),
    (_fixed(12, 26), "boxing day", f"stephanstag, {_nth(2, 'zweit', *_CHRISTMAS_DAYS)}"),
    (_fixed(12, 31), "new years eve, new year eve, nye", "silvester, sylvester"),
    (_easter(-52), "", "weiberfastnacht, weiberfasching, altweiber, schmutziger donnerstag"),
    (_easter(-50), "", "fastnachtssamstag, faschingssamstag, karnevalssamstag"),
    (_easter(-49), "", "fastnachtssonntag, faschingssonntag, karnevalssonntag"),
    (_easter(-48), "", "rosenmontag"),
    (_easter(-47), "shrove tuesday, pancake day, mardi gras", "fastnachtsdienstag"),
    (_easter(-47), "", "faschingsdienstag, veilchendienstag"),
    (_easter(-46), "ash wednesday", "aschermittwoch"),
    (_easter(-21), "mothering sunday", ""),
    (_easter(-7), "palm sunday", "palmsonntag"),
    (_easter(-3), "maundy thursday, holy thursday", "gründonnerstag"),
    (_easter(-2), "good friday", "karfreitag"),
    (_easter(-1), "holy saturday", "karsamstag"),
    (_easter(0), "easter, easter sunday, easter day", "ostern, ostersonntag"),
    (_easter(1), "easter monday", "ostermontag"),
    (_easter(7), "", "weißer sonntag, weißen sonntag"),
    (_easter(39), "ascension day", "christi himmelfahrt, himmelfahrt"),
    (_easter(49), "pentecost, whitsun, whit sunday, whitsunday", "pfingsten, pfingstsonntag"),
    (_easter(50), "whit monday, whitsun monday, pentecost monday", "pfingstmontag"),
    (_easter(56), "trinity sunday", "trinitatis"),
    (_easter(60), "corpus christi", "fronleichnam"),
    (_first(_MONDAY, 1, 15), "martin luther king day, mlk day", ""),
    (_first(_MONDAY, 2, 15), "presidents day", ""),
    (_first(_SUNDAY, 5, 8), "", "muttertag"),
    (_first(_MONDAY, 5, 25), "memorial day", ""),
    (_first(_MONDAY, 9, 1), "labor day", ""),
    (_first(_SUNDAY, 10, 1), "", "erntedank, erntedankfest"),
    (_first(_MONDAY, 10, 8), "columbus day", ""),
    (_first(_SUNDAY, 11, 13), "", "volkstrauertag"),
    (_first(_WEDNESDAY, 11, 16), "", "buß und bettag"),
    (_first(_SUNDAY, 11, 20), "", "totensonntag, ewigkeitssonntag"),
    (_first(_THURSDAY, 11, 22), "thanksgiving, thanksgiving day", ""),
    (_first(_FRIDAY, 11, 23), "black friday", ""),
    (_first(_MONDAY, 11, 26), "cyber monday", ""),
    (_first(_SUNDAY, 11, 27), "advent sunday", _nth(1, "erst", "advent")),
    (_first(_SUNDAY, 12, 4), "", _nth(2, "zweit", "advent")),
    (_first(_SUNDAY, 12, 11), "", _nth(3, "dritt", "advent")),
    (_first(_SUNDAY, 12, 18), "", _nth(4, "viert", "advent")),
)


def _holidays(language: str) -> Iterator[Meaning]:
    for holiday, english, german in _HOLIDAYS:
        if names := {"en": english, "de": german}[language]:
            yield "holiday", holiday, names
