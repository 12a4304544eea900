"""Finding the address that belongs to a name, in the owner's notes and past mail."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.words import UMLAUTS
from assistant.features.my_mail import CORRESPONDENTS, MyMailSettings
from assistant.features.search import select_notes
from assistant.vault.properties import read_properties
from assistant.worker.privileged import call_privileged
from assistant.worker.reading import clean_text
from assistant.worker.run import Run
from mail.original import ADDRESS

_NAMING = ("aliases", "alias", "name", "nickname", "role", "relation")
_OF_PEOPLE = regex(r"\b(?:people|persons?|personen|contacts?|kontakte?|address|adress)", re.I)
_NO_NAME = regex(r"\d|\b(?:with|about|for|to|and|mit|über|für|und)\b", re.I)
_LONGEST_NAME = 4
_FILLER = "the my our mr mrs ms dr prof herr herrn frau der die dem den mein meine meinem meiner"


@frozen
class Person:
    name: str
    address: str
    note: str = ""
    """The note that has the address. Empty for past mail, whose names are foreign text."""


def name_words(text: str) -> set[str]:
    """The same for "Dr. Müller, Zoë" and "zoe mueller"."""
    folded = unicodedata.normalize("NFC", text).casefold().translate(UMLAUTS)
    plain = (c for c in unicodedata.normalize("NFD", folded) if not unicodedata.combining(c))
    return set(re.findall(r"[^\W\d_]{2,}", "".join(plain))) - set(_FILLER.split())


def known_as(name: str, address: str) -> set[str]:
    return name_words(f"{name} {address.partition('@')[0]}")


def in_notes(run: Run, is_meant: Callable[[set[str]], bool]) -> list[Person]:
    """Those whose names `is_meant` accepts. Private and foreign notes are not looked at."""
    people: list[Person] = []
    for note in select_notes(run, "", ()).notes:
        path, title = note.path, PurePosixPath(note.path).stem
        names = [title, *(v for key in _NAMING for v in _listed(note.row.property_named(key)))]
        if is_meant(name_words(" ".join(filter(_is_name, names)))):
            people += (Person(title, each, path) for each in _addresses(run, path))
        elif _OF_PEOPLE.search(title):  # A list of people has one to a line.
            for line in clean_text(run, path).splitlines():
                name = " ".join(re.findall(r"[^\W\d_]+", ADDRESS.sub("", line))[:_LONGEST_NAME])
                if is_meant(name_words(name)):
                    people += (Person(name, each.lower(), path) for each in ADDRESS.findall(line))
    return people


async def in_mail(run: Run, name: str) -> list[Person]:
    """By a name or an address. Raises AssistantError if the mailbox cannot be read."""
    if not (run.settings.find(MyMailSettings) and (wanted := name_words(name))):
        return []
    word = name if "@" in name else max(filter(name_words, re.findall(r"\w+", name)), key=len)
    found = await call_privileged(run, CORRESPONDENTS, list[tuple[str, str]], word)
    return [
        Person(" ".join(called.split()[:_LONGEST_NAME]), address)
        for called, address in found
        if ADDRESS.fullmatch(address)
        if (address == name.lower() if "@" in name else wanted <= known_as(called, address))
    ]


def _is_name(text: str) -> bool:
    return len(text.split()) <= _LONGEST_NAME and not _NO_NAME.search(text)


def _listed(value: object) -> list[str]:
    return [str(each) for each in (value if isinstance(value, list) else [value]) if each]


def _addresses(run: Run, path: str) -> list[str]:
    """Only those of the surest place, since a note may also mention other people's."""
    with suppress(AssistantError):
        for texts in _places(path, *read_properties(clean_text(run, path))):
            if found := ADDRESS.findall(" ".join(texts).lower()):
                return found
    return []


def _places(path: str, properties: Mapping[str, object], body: str) -> Iterator[list[str]]:
    title = PurePosixPath(path).stem
    yield [each for key in properties if "mail" in key for each in _listed(properties[key])]
    yield re.findall(r"(?im)^\W*(?:\w+ )?(?:e-?)?mail[\w ()*-]{0,20}:.*", body)
    values = [body, *(each for value in properties.values() for each in _listed(value))]
    yield [a for a in ADDRESS.findall(" ".join(values)) if known_as("", a) & name_words(title)]
    if _OF_PEOPLE.search(path) or (title.istitle() and _is_name(title)):
        yield values
