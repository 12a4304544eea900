"""The phrases that need no model. To add one, write a rule and give it a line in PHRASES."""

import re

from assistant.attention.effects import ShowStatus
from assistant.capture import consoles, control, history, newspaper, review, routines, snoozing
from assistant.capture.events import calendar_entry, event, labelled_reminder, reminder
from assistant.capture.labels import TODO, check_has_colon, with_colon
from assistant.capture.outline import MAX_ENTRIES, Entry, lines_of, outline, take_heading
from assistant.capture.rule import ANY, END, ID, Phrase, Unclear, just
from assistant.capture.todos import labelled_todo, pasted_todos
from assistant.dates.values import Doubt, Locale, WhichDay
from assistant.domain.effect import Effect
from assistant.effects.inbox import ImportInbox
from assistant.effects.steering import Remember
from assistant.effects.todo_changes import TidyTodos
from assistant.recall.effects import Find
from assistant.schedule.effects.importing import ImportEvents


def _remember(words: str, details: tuple[str, ...], _locale: Locale) -> Remember:
    if not (text := " ".join([words, *map(str.strip, details)]).strip()):
        raise Doubt("There is nothing to remember. Write it after the colon.")
    return Remember(text=text)


def _find(words: str, details: tuple[str, ...], _locale: Locale) -> Find:
    if not (query := " ".join([words, *map(str.strip, details)]).strip()):
        raise Doubt("There is nothing to find. Write it after the colon.")
    return Find(query=query)


def _import_events(_words: str, details: tuple[str, ...], _locale: Locale) -> ImportEvents | None:
    only_files = all(re.fullmatch(rf"(?: ?{_ICS})+", line, re.IGNORECASE) for line in details)
    return ImportEvents() if only_files else None


_LIST = rf"(?:my |the )?(?:(?:{TODO}|task)[- ]?list|{TODO}s?|tasks)"
_LISTE = rf"(?:meine[rn]? |die |der |den )?(?:(?:{TODO}|aufgaben)[- ]?liste|{TODO}s|aufgaben)"
_FINISHED = rf"(?:my |the |all )?(?:finished|completed|done|ticked) (?:{TODO}s|tasks)"
_ERLEDIGTE = rf"(?:meine |die |alle )?erledigten? (?:{TODO}s|aufgaben)"
_ICS = r"!?(?:\[\[[^\[\]]+\.ics(?:\|[^\[\]]*)?\]\]|\[[^\[\]]*\]\([^():]+\.ics>?\))"
_SORT = just(TidyTodos(action="sort"))
_ARCHIVE = just(TidyTodos(action="archive"))

# Language, pattern and rule. A pattern must match the whole line; the first that does decides.
PHRASES: tuple[Phrase, ...] = (
    *snoozing.PHRASES,
    *routines.PHRASES,
    *consoles.PHRASES,
    *newspaper.PHRASES,
    *review.PHRASES,
    *history.PHRASES,
    (ANY, rf"(?:{TODO}|task) ?:(.*)", labelled_todo),
    ("en", rf"(?:add(?: a)?(?: new)?|new) (?:{TODO}|task) ?:(.+)", labelled_todo),
    ("de", r"(?:neue )?aufgabe ?:(.*)", labelled_todo),
    ("en", rf"(?:add|put) (.+) (?:to|on) {_LIST}{END}", labelled_todo),
    ("en", rf"add to {_LIST} ?:(.*)", labelled_todo),
    ("de", rf"(?:setze?|schreibe?|packe?) (?:bitte )?(.+) auf {_LISTE}{END}", labelled_todo),
    ("de", rf"füge? (?:bitte )?(.+?) (?:zu |zur )?{_LISTE} hinzu{END}", labelled_todo),
    ("en", r"remind ?me\b[,:]?(?: please\b)?(.*)", reminder),
    ("en", r"(?:set|add) a reminder(?: for\b)?[,:]?(.*)", reminder),
    ("en", r"reminder (to .*)", reminder),
    ("de", r"erinn?e?re? mich\b[,:]?(?: bitte\b)?(.*)", reminder),
    (ANY, r"reminder ?:(.*)", labelled_reminder),
    ("de", r"erinnerung ?:(.*)", labelled_reminder),
    (ANY, rf"[ck]alend[ae]r:?(?: ?{_ICS})+|(?:{_ICS} ?)+[ck]alend[ae]r", lambda *_: ImportEvents()),
    (ANY, rf"calendar:?{END}", _import_events),
    ("de", rf"kalender:?{END}", _import_events),
    (ANY, r"(?:event ?:|appointment ?:|calendar ?:(?= ?add ))(?: ?add (?!to ))?(.*)", event),
    (ANY, r"calendar ?:(.*)", calendar_entry),
    ("en", r"add to (?:my |the )?calendar ?:(.+)", event),
    ("en", rf"(?:add|put) (.+) (?:to|on|in) (?:my |the )?calendar{END}", event),
    ("de", r"termin ?:(.*)", event),
    ("de", r"kalender ?:(.*)", calendar_entry),
    ("de", rf"trage? (?:bitte )?(.+) (?:in (?:meinen|den)|im) kalender ein{END}", event),
    (ANY, r"remember ?:(.*)", _remember),
    ("de", r"(?:merke? dir(?: bitte)?|merken?) ?:(.*)", _remember),
    (ANY, r"find ?:(.*)", _find),
    ("de", r"(?:suche?|finde) ?:(.*)", _find),
    (ANY, rf"status\??{END}", just(ShowStatus())),
    (ANY, rf"import (?:the |my )?inbox{END}", just(ImportInbox())),
    ("de", rf"(?:inbox|eingang) importieren{END}", just(ImportInbox())),
    *control.PHRASES,
    ("en", rf"(?:re-?)?sort {_LIST}{END}", _SORT),
    ("de", rf"sortiere? (?:bitte )?{_LISTE}{END}|{_LISTE} sortieren{END}", _SORT),
    ("en", rf"archive {_FINISHED}{END}", _ARCHIVE),
    ("de", rf"archiviere? (?:bitte )?{_ERLEDIGTE}{END}|{_ERLEDIGTE} archivieren{END}", _ARCHIVE),
)

_PLEASE = r"(?:(?:can|could|would) you )?(?:(?:please|pls|bitte),? )?"
_LIST_HEADING = (
    rf"{_PLEASE}(?:(?:{TODO}|task|aufgabe) ?:$"
    r"|(?:(?:import|add|importiere) (?:these |my |diese |meine )?)?"
    rf"(?:{TODO}(?:s|[- ]liste?)|tasks|aufgaben)(?: importieren)? ?:)"
)


def capture(words: str, locale: Locale) -> tuple[Effect, ...] | Unclear | None:
    """The effects, if rules understood all of the words. None if the words are no phrase."""
    try:
        return _effects(take_heading(lines_of(words))[1], locale)
    except WhichDay as question:
        return Unclear(str(question), question.days)
    except Doubt as doubt:
        return Unclear(str(doubt))


def heads_list(line: str) -> bool:
    """Whether a list right below this line is part of its request, as below "todos:"."""
    return re.match(_LIST_HEADING, line, re.IGNORECASE) is not None


def follow_up(words: str) -> tuple[str, str] | None:
    """The id and the rest of "k7mq: cheaper". Whether such a request exists is not checked."""
    found = re.match(rf"{ID}\s?:(.+)", words.strip(), re.IGNORECASE | re.DOTALL)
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
    text = with_colon(entry.text)
    for language, pattern, rule in PHRASES:
        spoken = language == ANY or language in locale.languages
        if spoken and (found := re.fullmatch(f"{_PLEASE}(?:{pattern})", text, re.IGNORECASE)):
            words = found[found.lastindex] if found.lastindex else ""
            return rule(words.strip(), entry.details, locale)
    check_has_colon(text, locale)
    return None
