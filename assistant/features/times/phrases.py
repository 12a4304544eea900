"""“Digest at 6:30”, “quiet from 21:00” and “I'm in Lisbon until Sunday”, also in one line."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, time, timedelta
from functools import lru_cache
from typing import Any

from assistant.base.patterns import regex
from assistant.base.subprocesses import ChildFailed, call_by_name, run_in_subprocess
from assistant.core.context import Context
from assistant.core.hooks import Hooks
from assistant.core.results import AskOwner
from assistant.core.triage import capture
from assistant.dates.values import Doubt, Locale, WhichDay
from assistant.domain.effect import Effect
from assistant.features.attention import DAY_NUMBER, day_of_return
from assistant.features.times.effects import ONLY_ON_THE_MACHINE, RefuseSetting, SetTimes
from assistant.features.times.notes import CLOCK, Journey, read_clock
from assistant.ledger.requests import Record
from assistant.phrases.outline import lines_of
from assistant.phrases.rules import ANY, END, PLEASE, Phrase, Ruling, alone, follow_up, just

NOT_FROM_FOREIGN_TEXT = (
    "Hours and journeys are not set from a request that holds a forward, a file or other foreign"
    " text. Send that line by itself."
)
_LONGEST = timedelta(days=366)

_SET = r"(?:(?:set|move|send|make|change|schicke?|sende|stelle?|setze?) (?:me |mir )?)?"
_THE = r"(?:(?:the|my|den|die|meinen?) )?(?:(?:daily|morning) )?"
_DAILY = (
    r"(?:,? (?:from now on|(?:every|each) (?:day|morning)|daily"
    r"|ab (?:jetzt|sofort)|jeden (?:tag|morgen)|täglich))?"
)
_DIGEST = (
    rf"{_SET}{_THE}(?:digest|tages(?:übersicht|überblick|bericht)|übersicht|zusammenfassung):?"
    rf"(?: bitte)?{_DAILY}(?: (?:at|to|um|auf))? (?P<digest_at>{CLOCK}){_DAILY}"
)
_QUIET = (
    rf"{_SET}{_THE}(?:(?:be )?quiet(?: hours| time)?|ruhe(?:zeit(?:en)?)?|nachtruhe):?"
    rf"(?: (?:from |after |von |ab )(?P<start>{CLOCK})| (?:until|till?|bis) (?P<end>{CLOCK})"
    rf"| (?:from |between |von |zwischen |ab |to |auf )?(?P<quiet_from>{CLOCK})"
    rf"(?: ?[-–] ?| (?:to|until|till?|and|bis|und) )(?P<quiet_until>{CLOCK})){_DAILY}"
)
_NO_QUIET = r"(?P<never>no quiet hours|quiet hours off|keine (?:ruhezeit(?:en)?|nachtruhe))"
_BACK = (
    r"(?P<back>i(?:['’]?m| am) (?:back(?: home| again| now)?|home again)"
    r"|(?:ich )?bin (?:wieder )?zurück|(?:(?:ich )?bin )?wieder (?:da|zu ?hause|daheim))"
)
_I_AM = r"(?:(?:i['’]?m|i am|i['’]ll be|i will be|we['’]re|we are|(?:ich )?bin|wir sind) )"
_WHERE = r"(?:in|auf) (?P<place>[^\W\d][^\d:!?]{0,59}?)"
_WHEN = (
    r"(?:(?:from|von|vom|ab(?: dem)?) (?P<first>.{1,40}?) (?:to |through |(?=until|til|bis)))?"
    r"(?(first)|(?=until|til|through|bis))(?:until |till? |through |bis (?:einschließlich )?)?"
    r"(?P<last>.{1,40}?)"
)
_SENTENCES = (
    _DIGEST,
    _QUIET,
    _NO_QUIET,
    _BACK,
    rf"{_I_AM}{_WHERE},? {_WHEN}",
    rf"{_I_AM}{_WHEN} {_WHERE}",
    rf"{_WHEN} (?:bin ich|sind wir|i['’]?m|i am) {_WHERE}",
)
_OPENING = (
    rf"(?:{_SET}{_THE}(?:digest|tages|übersicht|zusammenfassung|(?:be )?quiet|ruhe|nachtruhe)"
    r"|no quiet|keine |i['’ m]|we['’ ]|ich bin|bin |wir sind|wieder |bis |vo[nm] |ab |from |until )"
)
# A full stop also follows a German ordinal, so only the start of a phrase ends the one before.
_BETWEEN = regex(
    rf"(?:[.!;,]| and| und) +(?:and |und )?(?!bis |until )(?={PLEASE}{_OPENING})", re.I
)
_NO_PLACE = regex(
    r"(?:an?|my|our|einem|einer|meine[mr])\b.*|meetings?|hospital|bed|class|school|court|town"
    r"|training|charge|quarantine|rehab?|kur|urlaub|elternzeit|quarantäne|dienstreise|terminen",
    re.IGNORECASE,
)
_ARTICLE = regex(r"^(?:the|de[mnr]) ", re.IGNORECASE)
_FOR_MACHINE = (
    r"(?:(?:set|raise|increase|lower|change|replace|update) )?"
    r"(?:(?:the |my |your )?(?:(?:daily|monthly) (?:budget|cap)|spending (?:limit|cap)|api key)"
    r"|your (?:budget|permissions|(?:e-?mail |mail )?address|password|key))"
    r"(?::| to| =) \S+(?: dollars?| euros?)?(?: (?:a|per) (?:day|month|request))?"
    r"|(?:(?:set|raise|increase|lower|change) )?(?:the |my |your )?budget(?::| to| auf)? \S+"
    r"(?: dollars?| euros?)? (?:a|per|pro|am|im) (?:day|month|request|tag|monat|anfrage)"
    r"|(?:accept|allow) (?:e-?mails?|mails?|requests) from \S+@\S+"
    r"|(?:(?:setze?|erhöhe?|senke?|ändere?) )?(?:(?:das |den |mein )?(?:tagesbudget|monatsbudget"
    r"|api-?(?:key|schlüssel))|dein budget|deine (?:adresse|rechte))"
    r"(?::| auf) \S+(?: dollar| euro)?"
)


@lru_cache(maxsize=16)
def places_named(name: str) -> tuple[bool, list[tuple[str, str]]]:
    """As `places.look_up`, whose data is too large for the daemon."""
    try:
        found = run_in_subprocess(call_by_name, f"{__package__}.places:look_up", name)
    except ChildFailed as error:
        raise Doubt(f"The place could not be looked up: {error}.") from None
    return found[0], found[1]


def which_place(name: str, candidates: list[tuple[str, str]]) -> str:
    if not candidates:
        return f"Where is “{name}”? Name its country, a big city nearby or a zone like Asia/Tokyo."
    names = "; ".join(place for place, _ in candidates)
    return f"Which time holds in “{name}”? Name one of these, or another city: {names}."


def journey_to(place: tuple[str, str], first: date | None, last: date, today: date) -> Journey:
    if not max(first or today, today) <= last <= today + _LONGEST:
        raise Doubt("A journey must end after it begins, and within a year from today.")
    since = first if first and first > today else None
    return Journey(place=place[0], zone=place[1], first=since, last=last)


def _read(words: str, locale: Locale, place: str = "") -> Effect | None:
    """`place` is the owner's answer to the question about the one that the words name."""
    parts = _BETWEEN.split(words) if len(words) < 300 else []
    found = [_match(part) for part in parts]
    if not any(found):
        return None
    fields: dict[str, Any] = {}
    for said in filter(None, found):
        if (more := _fields(said, locale, place)) is None:
            return None
        if fields.keys() & more.keys():
            raise Doubt("It sets the same thing twice. Put each journey on a line of its own.")
        fields |= more
    if not all(found):
        return None
    return fields.get("refusal") or fields.get("question") or SetTimes(**fields)


def _match(sentence: str) -> dict[str, str] | None:
    matches = (re.fullmatch(f"{PLEASE}(?:{each}){END}", sentence, re.I) for each in _SENTENCES)
    found = next(filter(None, matches), None)
    return found and {name: words for name, words in found.groupdict().items() if words}


def _fields(said: dict[str, str], locale: Locale, place: str) -> dict[str, Any] | None:
    if "place" in said:
        return _journey(said, locale, place)
    if "back" in said:
        return {"is_back": True}
    if "never" in said:
        return {"quiet_from": time(), "quiet_until": time()}
    names = {"start": "quiet_from", "end": "quiet_until"}
    said = {names.get(name, name): words for name, words in said.items()}
    try:
        times = {name: read_clock(words) for name, words in said.items()}
    except ValueError:
        return {"refusal": RefuseSetting(why="That is no time of day. Write one like 6:30.")}
    # "Quiet from 10" and "quiet 10-7" begin in the evening, but "quiet 9-17" does not.
    start, end = times.get("quiet_from"), times.get("quiet_until")
    is_bare = re.fullmatch(
        r"(?:[6-9]|1[01])(?:[:.]\d\d)?(?: ?uhr)?", said.get("quiet_from", ""), re.I
    )
    if start and is_bare and not (end and end > start):
        times["quiet_from"] = start.replace(hour=start.hour + 12)
    return times


def _journey(said: dict[str, str], locale: Locale, answer: str) -> dict[str, Any] | None:
    name, today = _ARTICLE.sub("", answer or said["place"]), locale.now.date()
    is_hour = "first" not in said and re.fullmatch(CLOCK, said["last"], re.IGNORECASE)
    if is_hour or _NO_PLACE.fullmatch(name):
        return None
    is_sure, places = places_named(name)
    try:
        first, last = _days(said.get("first"), said["last"], locale)
    except Doubt as doubt:
        if not places:
            return None
        if is_sure and isinstance(doubt, WhichDay):  # One question is all that a rule can ask.
            raise
        raise Doubt("The days are not clear. Write “I'm in Lisbon until 14 March”.") from None
    if not places and _ARTICLE.match(said["place"]):  # "In the office" is no journey.
        return None
    if not is_sure:
        choices = tuple(place for place, _ in places)
        return {"question": AskOwner(question=which_place(name, places), choices=choices)}
    return {"journey": journey_to(places[0], first, last, today)}


def _days(since: str | None, until: str, locale: Locale) -> tuple[date | None, date]:
    """Either end may lean on the other: "15 to 20 March", or "3 March to the 10th"."""
    english = replace(locale, languages=tuple(dict.fromkeys((*locale.languages, "en"))))
    last = day_of_return(until, english)
    if not since:
        return None, last
    if (number := DAY_NUMBER.match(since)) and not DAY_NUMBER.match(until):
        before = (last - timedelta(days=back) for back in range(62))
        return next((day for day in before if day.day == int(number[1])), date.max), last
    first = day_of_return(since, english)
    if last < first:
        last = day_of_return(until, replace(english, now=locale.now + (first - locale.now.date())))
    return first, last


class TimesHooks(Hooks):
    def reader(self, context: Context, record: Record) -> Callable[[str, Locale], Ruling] | None:
        """Reads the name of a place as the answer to our question about one."""
        ledger = context.ledger
        thread = ledger.requests.thread_before(record) if record.parent else ()
        asker = next((each for each in thread if each.awaits == "answer"), None)
        if not asker or ledger.attempts.of(asker.id):
            return None
        then = Locale.of(context.settings, asker.written)
        line = next((each for each in lines_of(asker.text) if _asks(each, then)), None)
        if not line:
            return None

        def read(words: str, locale: Locale) -> Ruling:
            _, place = follow_up(words) or ("", words)
            effect = capture(place, locale) or _answered(line, then, place.strip(" .!\r\n"))
            if isinstance(effect, tuple) and len(effect) == 1 and isinstance(effect[0], SetTimes):
                return (replace(effect[0], answers=asker.id),)
            return effect

        return read

    def objection(self, context: Context, record: Record, effects: Sequence[Effect]) -> str:
        sets = any(isinstance(each, SetTimes) for each in effects)
        return NOT_FROM_FOREIGN_TEXT if sets and record.tainted else ""


def _asks(line: str, locale: Locale) -> bool:
    try:
        return isinstance(_read(line.lstrip("-*+ "), locale), AskOwner)
    except Doubt:
        return False


def _answered(line: str, then: Locale, place: str) -> Ruling:
    try:
        effect = _read(line.lstrip("-*+ "), then, re.sub(r"(?i)^in ", "", place[:80]))
    except Doubt:
        return None
    return (effect,) if isinstance(effect, SetTimes) else None


PHRASES: tuple[Phrase, ...] = (
    (ANY, rf"(?:{_FOR_MACHINE}){END}", just(RefuseSetting(why=ONLY_ON_THE_MACHINE))),
    (ANY, rf"((?={_OPENING}).+)", alone(_read)),
)
