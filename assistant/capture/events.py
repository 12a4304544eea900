"""Events and reminders. Both need a date, so one that is not sure makes the phrase unclear."""

import re

from assistant.capture.labels import check_is_entry, check_is_event, check_is_one
from assistant.capture.outline import as_title
from assistant.capture.titles import is_plain_entry
from assistant.dates import Purpose, When, find_when, find_when_before, opens_with_time
from assistant.dates.values import Doubt, Locale
from assistant.schedule.effects.adding import AddEvent

# What leads from "remind me" or from its date to the thing itself.
_LINK = re.compile(
    r"[ ,]*(?:bitte |please )?(?:(?:to|about|of|that|an|dass) |(?:daran|dran)\b[,:]? ?(?:dass )?"
    r"|(?=(?:ans|not to) ))| ?[,:] ",
    re.IGNORECASE,
)


def event(words: str, details: tuple[str, ...], locale: Locale) -> AddEvent:
    check_is_event(words)
    return _add(*find_when(words, Purpose.EVENT, locale), details, remind=False)


def calendar_entry(words: str, details: tuple[str, ...], locale: Locale) -> AddEvent:
    """After "calendar:", people also talk to their calendar, so this takes only what is plain."""
    added = event(words, details, locale)
    if not is_plain_entry(added.title, words, locale):
        raise Doubt("It may be a question or an order. If it is a new event, begin with “event:”.")
    return added


def labelled_reminder(words: str, details: tuple[str, ...], locale: Locale) -> AddEvent:
    check_is_entry(words)
    return _add(*find_when(words, Purpose.REMINDER, locale), details, remind=True)


def reminder(words: str, details: tuple[str, ...], locale: Locale) -> AddEvent:
    """What follows "remind me": "tomorrow to call" or "to call tomorrow"."""
    check_is_one(words)
    if found := find_when_before(_LINK, words, locale):
        return _add(*found, details, remind=True)
    if link := _LINK.match(words):
        is_statement = link[0].rstrip().lower().endswith(("that", "dass"))
        found = find_when(words[link.end() :], Purpose.REMINDER, locale, is_statement=is_statement)
        return _add(*found, details, remind=True)
    if opens_with_time(words, locale):
        return labelled_reminder(words, details, locale)
    raise Doubt(
        "It is not clear when to remind you, or of what. "
        "Write it like “remind me Friday 16:30 to collect the parcel”."
    )


def _add(words: str, when: When, details: tuple[str, ...], *, remind: bool) -> AddEvent:
    if not (title := as_title(words)):
        raise Doubt("There is a date but no title. Say what it is for.")
    return AddEvent(
        title=title,
        start=when.start,
        end=when.end,
        zone=when.zone,
        repeat=when.rule,
        details="\n".join(details),
        remind=remind,
    )
