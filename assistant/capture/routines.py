"""Setting up a routine, and saying that one is away."""

import re

from assistant.capture.dates import read_due
from assistant.capture.rule import Phrase
from assistant.capture.schedules import read_schedule
from assistant.capture.values import Doubt, Locale
from assistant.domain.routine_effects import PutRoutine, SetAway
from assistant.domain.wording import shorten
from calendars import CalendarError

# Any colon but the one in a time of day.
_AFTER_SCHEDULE = re.compile(r"(?<!\d):|:(?!\d)")


def _routine(words: str, details: tuple[str, ...], locale: Locale) -> PutRoutine:
    schedule, *rest = _AFTER_SCHEDULE.split(words, maxsplit=1)
    if not (request := "\n".join([*rest, *details]).strip()):
        raise Doubt("Write a routine like “routine: every Monday 8:00: plan my week”.")
    try:
        read_schedule(schedule, locale)
    except CalendarError as error:
        raise Doubt(str(error)) from None
    name = shorten(request.splitlines()[0].replace(":", " "), 50)
    return PutRoutine(name=name, schedule=schedule.strip(), request=request)


def _away(words: str, details: tuple[str, ...], locale: Locale) -> SetAway | None:
    if details:
        return None
    try:
        return SetAway(until=read_due(words, locale))
    except Doubt:
        raise Doubt("It is not clear when you are back. Write “away until 14 March”.") from None


def _back(_words: str, details: tuple[str, ...], _locale: Locale) -> SetAway | None:
    return None if details else SetAway(until=None)


_I_AM = r"(?:i['’]?m |i am )"
_ICH_BIN = r"(?:(?:ich )?bin )"
_WEG = r"(?:weg|abwesend|verreist|im urlaub)"
_BIS = r"bis (?:zum )?"

PHRASES: tuple[Phrase, ...] = (
    ("", r"routine ?:(.*)", _routine),
    ("en", rf"{_I_AM}?(?:away|on holiday|on vacation) (?:until|till?) (.+)", _away),
    ("de", rf"{_ICH_BIN}?(?:{_WEG} {_BIS}(.+)|{_BIS}(.+) {_WEG}[.!]?)", _away),
    ("en", rf"{_I_AM}back(?: again| now)?[.!]*", _back),
    ("de", rf"(?:{_ICH_BIN}(?:wieder )?zurück|{_ICH_BIN}?wieder da)[.!]*", _back),
)
