"""The phrases that need no model. To add one, write a rule and give it a line in PHRASES."""

import re
from collections.abc import Callable

from assistant.capture import consoles, history, newspaper, review, routines, snoozing
from assistant.capture.events import event, labelled_reminder, reminder
from assistant.capture.outline import MAX_ENTRIES, Entry, lines_of, outline, take_heading
from assistant.capture.rule import Phrase, Rule
from assistant.capture.todos import pasted_todos, todo
from assistant.capture.values import Doubt, Locale, Unclear
from assistant.domain.effects import Effect
from assistant.domain.effects.conversation import Action, Control, ImportInbox, ShowStatus
from assistant.domain.effects.events import ImportEvents
from assistant.domain.effects.finding import Find
from assistant.domain.effects.steering import Remember
from assistant.domain.effects.todos import TidyTodos
from assistant.domain.request import ID_PATTERN


def _remember(words: str, details: tuple[str, ...], _locale: Locale) -> Remember:
    if not (text := " ".join([words, *map(str.strip, details)]).strip()):
        raise Doubt("There is nothing to remember. Write it after the colon.")
    return Remember(text=text)


def _find(words: str, details: tuple[str, ...], _locale: Locale) -> Find:
    if not (query := " ".join([words, *map(str.strip, details)]).strip()):
        raise Doubt("There is nothing to find. Write it after the colon.")
    return Find(query=query)


def _control(action: Action) -> Rule:
    return lambda target, details, _: (
        None if details else Control(action=action, target=target.lower())
    )


def _just(effect: Callable[[], Effect]) -> Rule:
    return lambda _words, details, _locale: None if details else effect()


def _with_id(verbs: str) -> str:
    return rf"(?:{verbs}):? {_ID}{_END}|{_ID}:? (?:bitte )?(?:{verbs}){_END}"


_ID = rf"`?((?a:{ID_PATTERN}))`?"
_END = r"(?:,? (?:please|bitte|thanks|danke))?[ .!]{0,4}"
_TODO = r"to[-‑– ]?do"
_LIST = rf"(?:my |the )?(?:(?:{_TODO}|task)[- ]?list|{_TODO}s?|tasks)"
_LISTE = rf"(?:meine[rn]? |die |der |den )?(?:(?:{_TODO}|aufgaben)[- ]?liste|{_TODO}s|aufgaben)"
_FINISHED = rf"(?:my |the |all )?(?:finished|completed|done|ticked) (?:{_TODO}s|tasks)"
_ERLEDIGTE = rf"(?:meine |die |alle )?erledigten? (?:{_TODO}s|aufgaben)"
_SORT = _just(lambda: TidyTodos(action="sort"))
_ARCHIVE = _just(lambda: TidyTodos(action="archive"))

ANY = ""

# Language, pattern and rule. A pattern must match the whole line; the first that does decides.
PHRASES: tuple[Phrase, ...] = (
    *snoozing.PHRASES,
    *routines.PHRASES,
    *consoles.PHRASES,
    *newspaper.PHRASES,
    *review.PHRASES,
    *history.PHRASES,
    (ANY, rf"(?:{_TODO}|task) ?:(.*)", todo),
    (ANY, rf"(?:\*\*{_TODO}(?::\*\*|\*\*:)|{_TODO} [-–—] |(?-i:TODO) (?!LIST|list))(.+)", todo),
    ("en", rf"(?:add(?: a)?(?: new)?|new) (?:{_TODO}|task) ?:(.+)", todo),
    ("de", r"(?:neue )?aufgabe ?:(.*)", todo),
    ("en", rf"(?:add|put) (.+) (?:to|on) {_LIST}{_END}", todo),
    ("en", rf"add to {_LIST} ?:(.*)", todo),
    ("de", rf"(?:setze?|schreibe?|packe?) (?:bitte )?(.+) auf {_LISTE}{_END}", todo),
    ("de", rf"füge? (?:bitte )?(.+?) (?:zu |zur )?{_LISTE} hinzu{_END}", todo),
    ("en", r"remind me\b[,:]?(?: please\b)?(.*)", reminder),
    ("en", r"(?:set|add) a reminder(?: for\b)?[,:]?(.*)", reminder),
    ("de", r"erinn?e?re? mich\b[,:]?(?: bitte\b)?(.*)", reminder),
    (ANY, r"reminder ?:(.*)", labelled_reminder),
    ("de", r"erinnerung ?:(.*)", labelled_reminder),
    (ANY, rf"calendar:?{_END}", _just(ImportEvents)),
    ("de", rf"kalender:?{_END}", _just(ImportEvents)),
    (ANY, r"(?:event|calendar|appointment) ?:(.*)", event),
    ("en", r"add to (?:my |the )?calendar ?:(.+)", event),
    ("en", rf"(?:add|put) (.+) (?:to|on|in) (?:my |the )?calendar{_END}", event),
    ("de", r"(?:termin|kalender) ?:(.*)", event),
    ("de", rf"trage? (?:bitte )?(.+) (?:in (?:meinen|den)|im) kalender ein{_END}", event),
    (ANY, r"remember ?:(.*)", _remember),
    ("de", r"(?:merke? dir(?: bitte)?|merken?) ?:(.*)", _remember),
    (ANY, r"find ?:(.*)", _find),
    ("de", r"(?:suche?|finde) ?:(.*)", _find),
    (ANY, rf"status\??{_END}", _just(ShowStatus)),
    (ANY, rf"import (?:the |my )?inbox{_END}", _just(ImportInbox)),
    ("de", rf"(?:inbox|eingang) importieren{_END}", _just(ImportInbox)),
    (ANY, _with_id("cancel"), _control("cancel")),
    (ANY, _with_id("retry"), _control("retry")),
    (ANY, _with_id("undo"), _control("undo")),
    (ANY, _with_id("approve"), _control("approve")),
    (ANY, _with_id("reject"), _control("reject")),
    ("de", _with_id("abbrechen|abbruch|stornieren?|stopp"), _control("cancel")),
    ("de", _with_id("wiederholen?|nochmal|erneut versuchen"), _control("retry")),
    ("de", _with_id("r(?:ü|ue)ckg(?:ä|ae)ngig(?: machen)?"), _control("undo")),
    ("de", _with_id("genehmigen?|freigeben|bestätigen?"), _control("approve")),
    ("de", _with_id("ablehnen|verwerfen"), _control("reject")),
    ("de", rf"brich {_ID} ab{_END}", _control("cancel")),
    ("de", rf"mache? {_ID} rückgängig{_END}", _control("undo")),
    ("de", rf"gib {_ID} frei{_END}", _control("approve")),
    ("de", rf"lehne? {_ID} ab{_END}", _control("reject")),
    ("en", rf"(?:re-?)?sort {_LIST}{_END}", _SORT),
    ("de", rf"sortiere? (?:bitte )?{_LISTE}{_END}|{_LISTE} sortieren{_END}", _SORT),
    ("en", rf"archive {_FINISHED}{_END}", _ARCHIVE),
    ("de", rf"archiviere? (?:bitte )?{_ERLEDIGTE}{_END}|{_ERLEDIGTE} archivieren{_END}", _ARCHIVE),
)

_PLEASE = r"(?:(?:can|could|would) you )?(?:(?:please|pls|bitte),? )?"
_LIST_HEADING = (
    rf"{_PLEASE}(?:(?:{_TODO}|task|aufgabe) ?:$"
    r"|(?:(?:import|add|importiere) (?:these |my |diese |meine )?)?"
    rf"(?:{_TODO}(?:s|[- ]liste?)|tasks|aufgaben)(?: importieren)? ?:)"
)


def capture(words: str, locale: Locale) -> tuple[Effect, ...] | Unclear | None:
    """The effects, if rules understood all of the words. None if the words are no phrase."""
    try:
        return _effects(take_heading(lines_of(words))[1], locale)
    except Doubt as doubt:
        return Unclear(str(doubt))


def heads_list(line: str) -> bool:
    """Whether a list right below this line is part of its request, as below "todos:"."""
    return re.match(_LIST_HEADING, line, re.IGNORECASE) is not None


def follow_up(words: str) -> tuple[str, str] | None:
    """The id and the rest of "k7mq: cheaper". Whether such a request exists is not checked."""
    found = re.match(rf"{_ID}\s?:(.+)", words.strip(), re.IGNORECASE | re.DOTALL)
    return (found[1].lower(), found[2].strip()) if found else None


def _effects(lines: list[str], locale: Locale) -> tuple[Effect, ...] | None:
    first = outline(lines[:1])
    if first and (heading := re.match(_LIST_HEADING, first[0].text, re.IGNORECASE)):
        same_line = lines_of(first[0].text[heading.end() :].strip())
        return pasted_todos(same_line, lines[1:], locale)
    entries = [entry for entry in outline(lines) if not entry.ticked]
    if not entries or not (opening := _effect(entries[0], locale)):
        return None
    if len(entries) > MAX_ENTRIES:
        raise Doubt(f"There are more than {MAX_ENTRIES} lines. Send them in parts.")
    return (opening, *(_further_effect(entry, locale) for entry in entries[1:]))


def _further_effect(entry: Entry, locale: Locale) -> Effect:
    if effect := _effect(entry, locale):
        return effect
    raise Doubt(
        f"The line “{entry.text[:60]}” is no phrase. "
        "Indent it under the line that it belongs to, or send it by itself."
    )


def _effect(entry: Entry, locale: Locale) -> Effect | None:
    for language, pattern, rule in PHRASES:
        spoken = language == ANY or language in locale.languages
        if spoken and (found := re.fullmatch(f"{_PLEASE}(?:{pattern})", entry.text, re.IGNORECASE)):
            words = found[found.lastindex] if found.lastindex else ""
            return rule(words.strip(), entry.details, locale)
    return None
