"""Named days. One whose date depends on the country, such as Mother's Day, is left out."""

from collections.abc import Callable
from datetime import date, timedelta

from dateutil.easter import easter

from assistant.base.words import declined
from assistant.dates.days import next_weekday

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
HOLIDAYS: tuple[tuple[_Holiday, str, str], ...] = (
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
