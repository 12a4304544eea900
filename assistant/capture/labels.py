"""A label such as "todo:": how people type it, and which words after it are no new entry."""

import re

from assistant.capture.jots import QUESTION
from assistant.dates import cues
from assistant.dates.line import WINDOW, Line
from assistant.dates.values import Doubt, Locale

TODO = r"to[-‑– ]?do"

_LABELS = rf"{TODO}|task|event|calendar|appointment|reminder|aufgabe|termin|kalender|erinnerung"
_ERRAND = rf"(?:{'|'.join(sorted(cues.VERBS))})\b"
# "Todo list" and "to do the dishes" are words. After "to do", only an errand is an entry.
_LABEL_AS_TYPED = re.compile(
    rf"(?:please |bitte )?(?:(?:\*\*|__)({_LABELS})(?::(?:\*\*|__)|(?:\*\*|__):?)"
    rf"|({_LABELS}|remember|find)(?: ?：| [-–—]|[-–—] |[,;.] (?!please|bitte|thanks|danke))"
    rf"|#?(to-?do) (?!(?:lists?|liste|apps?|items?)\b)|(to do|task) (?={_ERRAND})) *(?=\S)",
    re.IGNORECASE,
)
_LACKS_COLON = re.compile(
    r"(task(?! force)|aufgabe|remember(?! (?:to|the|my)\b)|merke? dir|routine(?= (?:every|jede)))"
    r" (?!\d|list)|(event|calendar|appointment|reminder|termin|kalender|erinnerung) ",
    re.IGNORECASE,
)

_OPENING = r"(?:(?:please|pls|bitte),? )?"
_ASKS = (
    rf"{_OPENING}(?:(?:{QUESTION})(?![\w'’-]).*\?$|what(?:['’]?s| is| do| have| did)\b|anything\b"
    r"|(?:am i|do i|have i|is there|when is|when['’]?s|was (?:steht|ist|habe?|liegt)|wann ist)\b)"
)
_ENTRY = rf"(?:{TODO}s?|tasks?|items?|reminders?|entry|one|list|aufgaben?|erinnerung(?:en)?|liste)"
_REMOVE = r"(?:delete|remove|drop|cancel|clear|lösche?|entferne?|streiche?)"
_ABOUT_ENTRIES = (
    rf"{_OPENING}(?:(?:show|list|zeige?)(?: (?:me|mir|all|alle|my|meine|open|everything))*"
    rf"(?: {_ENTRY})?\W*$|(?:show me|zeige? mir|tick off|cross off|check off|hake?)\b"
    rf"|(?:{_REMOVE}|sort|undo)(?: (?:all|alle|alles|everything|that|it|done))*\W*$"
    rf"|(?:delete|remove) [\"“']?{_ERRAND}|(?:done|erledigt)\b|mark .* (?:done|completed?)\W*$"
    rf"|(?:{_REMOVE}|move|change|rename|postpone)\b.*\b(?:{TODO}|task|reminder|last one)s?\b"
    rf"|.*\b(?:from|off|von) (?:my|the|meiner|der) (?:{TODO}[- ])?liste?(?: \w+en)?\W*$"
    r"|.* (?:is done|ist erledigt|abhaken)\W*$)"
)
_ABOUT_EVENTS = (
    rf"{_OPENING}(?:(?:{_REMOVE}(?![- ]off)|move(?! (?:house|in|out)\b)|reschedule|postpone|shift|"
    r"push|change|rename|update|edit|skip|show|list|find|search|look|check(?![- ]?(?:up|in|out)\b)"
    r"|block|tell|give|free|busy|any|no|not|agenda|verschiebe?|ändere?|zeige?|sage?|suche?|finde|prüfe?"
    rf"|keine?|frei|{QUESTION})(?![\w'’-]))"
    r"|.*(?:\?|\b(?:cancell?ed|moved|postponed|rescheduled|is off|called off|instead|abgesagt"
    r"|verschoben|entfällt|fällt .*aus|löschen|streichen|absagen|verschieben|ändern|anzeigen"
    r"|statt)\b)"
)
_ANOTHER = (
    rf"\b(?:remind me|(?:set|add) a reminder|erinnere? mich)\b|(?:[,;.]|\band|\bund) (?:{_LABELS}):"
    r"|\b(?:and|und) (?:add|put|setze?|trage?) .*\b(?:calendar|kalender|to-?do[- ]liste?)\b"
)


def with_colon(line: str) -> str:
    """The line, with a label that is plainly one written as the phrases have it."""
    found = _LABEL_AS_TYPED.match(line)
    return f"{found[found.lastindex or 0]}: {line[found.end() :]}" if found else line


def check_has_colon(line: str, locale: Locale) -> None:
    """For a line that is no phrase. "Event dentist Friday" must not pass for a note to self."""
    found = _LACKS_COLON.match(line)
    if found and (found[1] or _gives_time(line[found.end() :], locale)):
        label = found[0].split(" ")[0] if found[2] else found[1]
        raise Doubt(f"If “{label}” is the start of a phrase, put a colon after it.")


def check_is_one(words: str) -> None:
    if re.search(_ANOTHER, words[:WINDOW], re.IGNORECASE):
        raise Doubt("The line asks for a further reminder or entry. Give each a line of its own.")


def check_is_entry(words: str) -> None:
    """Raises Doubt for a question or an order about what is there already."""
    _refuse(f"{_ASKS}|{_ABOUT_ENTRIES}", words)


def check_is_event(words: str) -> None:
    _refuse(f"{_ASKS}|{_ABOUT_EVENTS}", words)


def _refuse(pattern: str, words: str) -> None:
    check_is_one(words)
    if re.match(pattern, words[:WINDOW], re.IGNORECASE):
        raise Doubt("It reads like a question or an order, and not like something to add.")


def _gives_time(words: str, locale: Locale) -> bool:
    """ "Termin beim Arzt morgen machen" is an errand, and ends in its verb."""
    line = Line(words[:WINDOW], locale)
    return bool(line.dates()) and bool(line.tokens[-1].tags or not words.endswith("en"))
