"""Setting up a routine: the effect, and the phrases that make it."""

import re
import textwrap
from contextlib import suppress

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.text import quoted
from assistant.core.feature import provided
from assistant.core.handler import Handler, Writer
from assistant.dates.days import repeats
from assistant.dates.line import WINDOW, Line
from assistant.dates.schedules import read_schedule
from assistant.dates.values import Doubt, Locale
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.features.calendar import reminder
from assistant.features.routines.notes import (
    NewRoutine,
    Routine,
    RoutineTable,
    body_of,
    index_note,
    next_runs,
    with_routine,
)
from assistant.phrases.intent import is_jot
from assistant.phrases.rules import ANY, Phrase
from assistant.vault.names import note_name, spelled_as_in
from calendars import CalendarError

_HOW = "Write a routine like “routine: every Monday 8:00: plan my week”."
# Any colon but the one in a time of day.
_AFTER_SCHEDULE = regex(r"(?<!\d):|:(?!\d)")
_REMIND = r"(?:please )?remind me\b ?|erinnere mich\b ?"
_PLEASE = r"(?:please |bitte )?"
# Orders that no owner would jot down as a job of their own.
_ORDER = (
    rf"{_PLEASE}(?:(?:summari[sz]e|(?:tell|give|send|mail|email|show|brief|find|write) me"
    r"|add .{1,200} to my to-?do list|fasse|(?:schicke?|sage?|zeige?|gib) mir)\b"
    r"|(?:to-?do|aufgabe) ?:)"
)
# These are orders only where they speak of what the assistant has or makes.
_AMBIGUOUS_VERB = (
    rf"{_PLEASE}(?:research|compare|draft|suggest|recommend|list|plan my|review my|recherchiere"
    r"|vergleiche|erstelle|(?:make|write|create) an? (?:\w+ )?(?:summary|report|list|plan"
    r"|briefing|epub|digest))\b"
)
_OURS = (
    r"\b(?:(?:my|meine[rn]?) (?:\w+ )?(?:to-?dos|tasks|goals|calendar|events|appointments|week|day"
    r"|month|feeds|aufgaben|ziele|termine|woche)|what(?:['’]s| is) (?:due|on)|news|briefing|digest"
    r"|epub|me|nachrichten|mir)\b|^(?:please )?(?:suggest|recommend)\b"
)
_FOR_OTHERS = (
    r"\b(?:for|to|with|für|an) (?:my |the |meine[nm]? |das |den )?(?:boss|team|manager|client|"
    r"class|kids|chef|chefin|kunden)\b|\band (?:send|post|hand|print)\b(?! (?:it to )?me)"
    r"|\bme and\b|\bsummari[sz]e .{1,80} for (?-i:[A-Z][a-z]+(?<!day))\W*$"
)
# The assistant has no place to do a thing at, and nobody else to do it with.
_SOMEWHERE = r"(?<!['’]s)(?<!\bis)(?<!due) (?:on|at|to|auf|bei) (?!my |me\b|mein|do\b)"
# The order says more about when, or points at something that a later run will not have.
_NOT_PLAIN = (
    r"\b(?:at|um) (?:\d|noon|night)|\d:\d\d|\d ?[ap]m\b|\bfor \w+ (?:days|weeks|months)\b"
    r"|\b(?:until|till|starting|except|bis|außer|every|jeden|morning|evening)\b(?! briefing)"
    r"|\b(?:this|these|it)\W*$"
)


class PutRoutine(Effect, NewRoutine):
    is_owners_alone = True

    kind: str = "put_routine"
    name: str
    replace: bool = False
    """Whether it may take the place of the routine with this name."""
    version: str = ""
    """The digest of the note that it replaces."""


class PutRoutineHandler(Handler[PutRoutine]):
    """It records no origin: a routine that the owner approved in full is the owner's."""

    def apply(self, writer: Writer) -> Receipt:
        if same := self._duplicate(writer):
            text = f"Already there: {same.name}, {next_runs(same, self.now)}"
            return Receipt(text=text, note=same.path)
        path = self._path(writer)
        if self.context.vault.read(path) is None:
            writer.create(path, with_routine("", self.effect))
        else:
            new = self.effect
            writer.replace(path, lambda text: with_routine(text, new), version=new.version)
        if not (routine := index_note(self.context, path, since=self.now)):
            raise AssistantError(f"{path} was deleted meanwhile.")
        return Receipt(text=f"Routine: {routine.name}, {next_runs(routine, self.now)}", note=path)

    def describe(self) -> str:
        routine = self.effect
        verb = "Replace" if routine.replace else "Add"
        about = filter(None, [routine.schedule, routine.zone, "paused" if routine.paused else ""])
        note = with_routine("", routine)
        if path := self._replaced():
            with suppress(AssistantError):
                note = with_routine(self.context.vault.read(path) or "", routine)
        return f"{verb} the routine {routine.name} ({', '.join(about)}): {quoted(body_of(note))}"

    def _replaced(self) -> str | None:
        named = (r.path for r in RoutineTable(self.ledger).all() if r.name == self.effect.name)
        return next(named, None) if self.effect.replace else None

    def _duplicate(self, writer: Writer) -> Routine | None:
        """An active routine that does the same at the same times, whatever its name."""
        new = self.effect
        if new.replace or new.paused:
            return None
        schedule = f"{new.schedule} ({new.zone or self.context.settings.home_zone})".casefold()
        for old in RoutineTable(self.ledger).all():
            is_same = (old.schedule.casefold(), old.request) == (schedule, new.request.strip())
            if is_same and old.state == "active" and not writer.has_written(old.path):
                return old if self.context.vault.signature(old.path) else None
        return None

    def _path(self, writer: Writer) -> str:
        """A new routine whose name is taken stands beside the other."""
        if replaced := self._replaced():
            return replaced
        stem = f"{self.paths.routines}/{note_name(self.effect.name)}"
        path = spelled_as_in(self.context.vault, f"{stem}.md")
        text = self.context.vault.read(path)
        is_free = text in (None, with_routine("", self.effect)) or writer.has_written(path)
        return path if is_free else f"{stem} {writer.key}.md"


@frozen
class RoutineOrder:
    """A feature provides one for words that are surely meant for us when they follow a schedule."""

    pattern: str
    """It matches their start."""


def _routine(words: str, details: tuple[str, ...], locale: Locale) -> PutRoutine:
    schedule, *rest = _AFTER_SCHEDULE.split(words, maxsplit=1)
    if not (request := "\n".join([*rest, *details]).strip()):
        raise Doubt(_HOW)
    return _put(schedule, request, locale)


def _plain_routine(words: str, details: tuple[str, ...], locale: Locale) -> Effect | None:
    """A schedule, then an order. One that says more about when is left to a model."""
    line = Line(words[:WINDOW], locale)
    if not (span := line.opening()) or not any(map(repeats, span.readings)):
        return None
    end = line.tokens[span.end].start if span.end < len(line.tokens) else len(words)
    schedule, order = words[:end].strip(" ,:"), words[end:].lstrip(" ,:-–")
    if reminds := re.match(_REMIND, order, re.IGNORECASE):
        return reminder(f"{schedule} {order[reminds.end() :]}", details, locale)
    openings = [_ORDER, *(each.pattern for each in provided(RoutineOrder))]
    is_order = any(re.match(pattern, order, re.IGNORECASE) for pattern in openings)
    is_ambiguous = re.match(_AMBIGUOUS_VERB, order, re.IGNORECASE)
    if not (is_order or is_ambiguous) and (not order or is_jot(order)):
        return None
    is_here = not re.search(_SOMEWHERE, order, re.IGNORECASE)
    is_ours = is_order or (is_ambiguous and is_here and re.search(_OURS, order, re.IGNORECASE))
    if not is_ours or re.search(_FOR_OTHERS, order, re.IGNORECASE):
        raise Doubt(f"If you will do this yourself, begin with “todo:”. {_HOW}")
    if re.search(_NOT_PLAIN, order, re.IGNORECASE):
        raise Doubt(_HOW)
    return _put(schedule, "\n".join([order, *details]), locale)


def _put(schedule: str, request: str, locale: Locale) -> PutRoutine:
    try:
        read_schedule(schedule, locale)
    except CalendarError as error:
        raise Doubt(str(error)) from None
    name = textwrap.shorten(request.splitlines()[0].replace(":", " ")[:200], 50, placeholder="")
    name = name.rstrip(" .,;") or "Routine"
    return PutRoutine(name=name[0].upper() + name[1:], schedule=schedule.strip(), request=request)


PHRASES: tuple[Phrase, ...] = (
    (ANY, r"routine ?:(.*)", _routine),
    # In "daily digest at 7", the first word belongs to the name of a setting.
    (
        "en",
        r"((?:every|each|daily(?! (?:digest|budget|cap)\b)|(?:on )?weekdays)\b.*)",
        _plain_routine,
    ),
    ("de", r"((?:jede[nrs]?|täglich|werktags)\b.*)", _plain_routine),
)
