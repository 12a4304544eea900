"""Reading a watch's note, as a tool wrote it or as a person typed it."""

import re
from datetime import date, timedelta

from assistant.capture.dates import read_due
from assistant.capture.values import Doubt, Locale
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError
from assistant.domain.value import Value
from assistant.domain.watch_effects import SENDER
from assistant.domain.wording import show_count
from assistant.vault.inert import readable
from assistant.vault.properties import read_properties

LIFE = timedelta(days=30)
USUAL_MINUTES, LEAST_MINUTES = 60, 15

_SPELLINGS = {
    "watch": "watch url address link page feed thread from sender adresse von",
    "condition": "condition if when bedingung wenn",
    "every": "every interval check frequency alle",
    "ping": "ping notify",
    "until": "until expires expiry bis",
    "keep": "keep repeat",
    "done": "done erledigt",
}
_NAMES = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_FIELD = re.compile(rf"^[-* \t]*({'|'.join(_NAMES)})[* \t]*::?(?:\*\*)?(.*)", re.I | re.M)
_ASIDE = re.compile(r"(?s:%%.*?%%|<!--.*?-->)|^#+ .*", re.M)
_URL = re.compile(r"""(?:https?://|www\.)(?:[^\s<>"“”`()\]\[]|\([^\s()]*\)|\[\w*\])+""", re.I)
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)+(?:[/:?][^\s<>`]*)?")
_PACE = re.compile(r"(?:every|each|once an?|alle|jede[ns]?)? ?(\d{1,4}(?:[.,]\d)?)? ?([a-zäöü]+)")
_UNITS = {
    1: "m min mins minute minutes minuten",
    60: "h hr hrs hour hours hourly std stunde stunden stündlich",
    1440: "d day days daily tag tage täglich",
    10080: "w week weeks weekly woche wochen wöchentlich",
}
_YES = ("true", "yes", "y", "on", "1", "x", "ja", "ping")
_NO = ("false", "no", "n", "off", "0", "", "nein", "digest")


class Watch(Value):
    address: str
    condition: str = ""
    minutes: int = USUAL_MINUTES
    ping: bool = False
    until: str = ""
    """As it is written, because "Friday" must be worked out only once."""
    keep: bool = False

    @property
    def id(self) -> str:
        """Survives a new name, pace or end. Another address or condition starts afresh."""
        return digest(f"{self.address}\n{self.condition}")[:16]

    @property
    def is_mail(self) -> bool:
        return bool(SENDER.fullmatch(self.address))

    @property
    def terms(self) -> str:
        pace = show_pace(self.minutes).removeprefix("1 ")
        what = f"mail from {self.address}" if self.is_mail else f"{self.address} every {pace}"
        sought = f"“{self.condition}”" if self.condition else "anything new"
        told = "a ping" if self.ping else "a line in the digest"
        return f"{what} for {sought}, with {told}{' each time' if self.keep else ''}"


def read_watch(text: str) -> Watch | None:
    """None if it is done. Raises AssistantError."""
    fields, prose = _fields(text)
    if _flag(fields, "done"):
        return None
    address = checked_address(fields.get("watch") or prose)
    if not fields.get("watch"):
        bare = address.lower().removeprefix("https://")
        prose = " ".join(word for word in prose.split() if bare not in word.lower())
    condition = " ".join(readable(fields.get("condition") or prose).split()).strip("-* ")
    fields.setdefault("ping", str(bool(re.search(r"\bping\b", condition, re.I))))
    return Watch(
        address=address,
        condition=condition,
        minutes=pace(_minutes(fields.get("every", ""))),
        ping=_flag(fields, "ping"),
        until=fields.get("until", ""),
        keep=_flag(fields, "keep"),
    )


def checked_address(text: str) -> str:
    urls = {url.rstrip(".,;:!?*'’") for url in _URL.findall(text)}
    found = urls or set(SENDER.findall(text.lower())) or set(_HOST.findall(text)) & {text.strip()}
    if len(found) != 1:
        raise AssistantError(
            f"It names {'more than one thing' if found else 'nothing'} to watch.",
            fix="Give the property “watch” one web address, Slack permalink or mail address.",
        )
    address: str = found.pop()
    is_whole = re.match("https?://", address, re.I) or SENDER.fullmatch(address)
    return address if is_whole else f"https://{address}"


def last_day(until: str, locale: Locale) -> date:
    if not until:
        return locale.now.date() + LIFE
    try:
        is_iso = re.match(r"\d{4}-\d\d-\d\d", until)
        return date.fromisoformat(until[:10]) if is_iso else read_due(until, locale)
    except (ValueError, Doubt):
        cause = f"Its until, “{until[:40]}”, is not clearly one day to come."
        raise AssistantError(cause, fix="Write it as 2027-01-31.") from None


def pace(minutes: int | None) -> int:
    return USUAL_MINUTES if minutes is None else max(minutes, LEAST_MINUTES)


def show_pace(minutes: int) -> str:
    size, unit = next(u for u in ((1440, "day"), (60, "hour"), (1, "minute")) if not minutes % u[0])
    return show_count(minutes // size, unit).replace(",", "")


def _fields(text: str) -> tuple[dict[str, str], str]:
    """Properties and "name: value" lines under their usual names, and the rest of the text."""
    properties, body = read_properties(re.sub(r"[^\S\n]", " ", text).lstrip("\ufeff \n"))
    body = _ASIDE.sub("", body)
    fields = {
        _NAMES[name]: " ".join(map(str, value) if isinstance(value, list) else str(value).split())
        for spelling, value in (*_FIELD.findall(body), *properties.items())
        if (name := spelling.lower()) in _NAMES and value
    }
    return fields, _FIELD.sub("", body)


def _minutes(words: str) -> int | None:
    found = _PACE.fullmatch(words.lower().rstrip("."))
    for size, names in _UNITS.items():
        if found and found[2] in names.split():
            return round(size * float((found[1] or "1").replace(",", ".")))
    if words:
        cause = f"Its every, “{words[:40]}”, is not a length of time."
        raise AssistantError(cause, fix="Write it as 30 minutes, 2 hours or 1 day.")
    return None


def _flag(fields: dict[str, str], name: str) -> bool:
    word = fields.get(name, "").lower()
    if word not in (*_YES, *_NO):
        raise AssistantError(f"Its {name}, “{word[:40]}”, is neither true nor false.")
    return word in _YES
