"""Snoozing a reminder that has rung."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from assistant.capture.rule import ANY, Phrase, alone
from assistant.dates import Purpose, find_when
from assistant.dates.values import Doubt, Locale, WhichDay
from assistant.domain.request import ID_PATTERN
from assistant.schedule.effects.snoozing import Snooze

USUAL_MINUTES = 10

_VERB = r"(?:snoozen?|schlummern?|schlummere)"
_ID = rf"`?\b((?a:{ID_PATTERN}))\b`?:?"
_FILLER = rf"\b(?:{_VERB}|it|that|please|bitte|for|für|noch|another)\b:?|[,!]|\.$"
_AMOUNT = re.compile(r"(\d{1,4}) ?(?:(h|hrs?|std)|m|mins?)?\.?")


@alone
def _snooze(words: str, locale: Locale) -> Snooze:
    named = re.search(_ID, words := words.lower())
    rest = " ".join(re.sub(_FILLER, " ", re.sub(_ID, " ", words, count=1)).split())
    return Snooze(until=_until(rest or str(USUAL_MINUTES), locale), request=named and named[1])


def _until(words: str, locale: Locale) -> datetime:
    if (amount := _AMOUNT.fullmatch(words)) and int(amount[1]):
        minutes = int(amount[1]) * (60 if amount[2] else 1)
        now = locale.now.astimezone(UTC).replace(second=0, microsecond=0)
        return now + timedelta(minutes=minutes)
    point = re.sub(r"^(?:until|till?|to|bis|auf) ", "", words)
    at = "um" if words.startswith(("bis ", "auf ")) else "at"
    with_hour = re.sub(r"(?<!\S)\d\d?$", rf"{at} \g<0>", point)
    for phrase in (point, with_hour) if point != words else (f"in {words}", words):
        try:
            title, when = find_when(f"it {phrase}", Purpose.REMINDER, locale)
        except WhichDay:
            raise
        except Doubt:
            continue
        if title == "it" and isinstance(when.start, datetime) and not when.rule:
            zone = ZoneInfo(when.zone) if when.zone else locale.now.tzinfo
            return when.start.replace(tzinfo=zone)
    raise Doubt(
        "It is not clear how long to snooze. Write “snooze 20 min” or “snooze until 15:00”."
    )


PHRASES: tuple[Phrase, ...] = (
    (ANY, rf"((?:`?(?a:{ID_PATTERN})`?:? )?{_VERB}\b.*)", _snooze),
    ("de", r"((?:\S+ ){1,4}schlummern[.!]?)", _snooze),
)
