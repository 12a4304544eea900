"""German words for dates. Spellings are in lower case, without dots or hyphens."""

from collections.abc import Iterator

from assistant.dates import lexicon as lx
from assistant.dates.lexicon import Meaning, counted, idiom, plain, valued

_WEEKDAYS = "montag dienstag mittwoch donnerstag freitag samstag,sonnabend sonntag"
_SHORT_WEEKDAYS = "mo di mi do fr sa so"
_MONTHS = (
    "januar,jänner,jan februar,feber,feb märz,mär,mrz april,apr mai juni,jun juli,jul august,aug "
    "september,sep,sept oktober,okt november,nov dezember,dez"
)
_NUMBERS = (
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
    "sechzehn siebzehn achtzehn neunzehn"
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


def meanings() -> Iterator[Meaning]:
    yield from _numbers()
    yield from _days()
    yield from _times()
    yield from _amounts()
    yield from _repeats()
    yield from _small_words()
    yield from _warnings()


def declined(*stems: str) -> str:
    return ",".join(stem + ending for stem in stems for ending in ("e", "em", "en", "er", "es"))


def _numbers() -> Iterator[Meaning]:
    numbers = _NUMBERS.split()
    ones = numbers[:9]
    for tens in ("zwanzig", "dreißig", "vierzig", "fünfzig"):
        numbers += [tens, *(f"{one}und{tens}" for one in ones)]
    for value, word in enumerate(numbers[:31], 1):
        stem = _IRREGULAR_ORDINALS.get(value, word + ("t" if value < 20 else "st"))
        yield "ordinal", value, declined(stem)
    yield from counted("number", ["eins, ein uhr", *numbers[1:]], 1)
    yield from counted("year", (f"zweitausend{word}" for word in numbers[1:]), 2002)


def _days() -> Iterator[Meaning]:
    yield from counted("weekday", _WEEKDAYS.split(), 0)
    yield from counted("weekday", _SHORT_WEEKDAYS.split(), 0)
    yield from counted("month", _MONTHS.split(), 1)
    yield from counted("day_word", ("vorgestern", "gestern", "heute", "morgen", "übermorgen"), -2)
    which = (declined("dies"), declined("nächst", "kommend"), declined("übernächst"))
    yield from counted("which", which, 0)
    yield "last", lx.LAST, declined("letzt")
    yield "last_day", lx.LAST, "ende, letzten tag, letzter tag"
    yield idiom("monatsende", day=lx.LAST, months_ahead=0)
    yield from plain(coming=declined("kommend"), all_day="ganztägig, ganztags, den ganzen tag")


def _times() -> Iterator[Meaning]:
    for noun, part in _PARTS_OF_DAY.items():
        qualified = f"früh{noun}, spät{noun}, frühen {noun}, späten {noun}, früher {noun}"
        yield "part", part, f"{noun}s, früh{noun}s, spät{noun}s, früh {noun}s, spät {noun}s"
        yield "part_noun", part, f"{qualified}, später {noun}, am frühen {noun}, am späten {noun}"
        yield "part_noun", part, f"am {noun}, früh am {noun}, spät am {noun}"
        # "Morgen" is tomorrow, except directly after a weekday or "jeden".
        yield ("morgen" if noun == "morgen" else "part_noun"), part, noun
    yield from valued("part_noun", {"morning": "früh, in der früh", "night": "in der nacht"})
    yield idiom("heute morgen", day_word=0, part="morning")
    yield "named_time", 24, "mitternacht"
    yield "fraction", 15, "viertel"
    yield from valued("half_hour", {-30: "halb", -15: "dreiviertel, drei viertel"})
    yield from plain(oclock="uhr, h", past="nach", vor="vor")


def _amounts() -> Iterator[Meaning]:
    units = {
        lx.MINUTE: "minute, minuten, min",
        lx.HOUR: "stunde, stunden, std, h",
        lx.DAY: "tag, tage, tagen",
        lx.WEEK: "woche, wochen",
        lx.MONTH: "monat, monate, monaten, monats",
        lx.YEAR: "jahr, jahre, jahren, jahres",
    }
    yield from valued("unit", units)
    fractions = {
        lx.Unit("minute", 15): "viertelstunde, viertel stunde",
        lx.Unit("minute", 30): "halbe stunde, halben stunde",
        lx.Unit("minute", 45): "dreiviertelstunde",
        lx.Unit("month", 6): "halbes jahr, halben jahr",
    }
    yield from valued("fraction_unit", fractions)
    halves = {1.5: "anderthalb, eineinhalb", 2.5: "zweieinhalb", 3.5: "dreieinhalb"}
    yield from valued("count", {1: f"ein, {declined('ein')}", **halves})
    yield from plain(later="später, ab jetzt")


def _repeats() -> Iterator[Meaning]:
    yield from counted("plural_weekday", (f"{d}s".replace(",", "s,") for d in _WEEKDAYS.split()), 0)
    frequencies = {
        lx.DAY: "täglich",
        lx.WEEK: "wöchentlich",
        lx.FORTNIGHT: "zweiwöchentlich, vierzehntägig, 14 tägig",
        lx.MONTH: "monatlich",
        lx.QUARTER: "vierteljährlich, jedes quartal",
        lx.YEAR: "jährlich",
    }
    yield from valued("frequency", frequencies)
    workdays = "werktags, wochentags, jeden werktag, jeden wochentag, an werktagen"
    yield idiom(workdays, every=True, workdays=True)
    yield from plain(every=f"alle, {declined('jed')}", times="mal")


def _small_words() -> Iterator[Meaning]:
    return plain(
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


def _warnings() -> Iterator[Meaning]:
    """Words that are no part of a date that we read, but bear on one that stands beside them."""
    return plain(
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
