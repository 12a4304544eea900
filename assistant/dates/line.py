"""One line of text: where its date phrases stand, and whether each can be cut out whole."""

from itertools import takewhile

from assistant.base.words import GERMAN_WEEKDAYS, WEEKDAYS
from assistant.dates import cues
from assistant.dates.grammar import Parser, Span
from assistant.dates.tokens import Token, tokenize
from assistant.dates.values import Locale

WINDOW = 300
"""No more characters than this are searched for a date, so the time does not grow with the text."""

_LONGEST_DATE = 30
_PLAIN = (
    *("day_word", "idiom", "weekday", "plural_weekday", "every"),
    *("digital", "named_time", "meridiem", "oclock"),
)
_GERMAN_OPENERS = ("am", "um", "heute", "morgen", "uebermorgen", "jeden", "jede", "alle")


class Line:
    def __init__(self, text: str, locale: Locale) -> None:
        self.text = text
        self.tokens = tokenize(text, locale.languages)
        while self.tokens and self._ends_in_filler():
            self.tokens.pop()

    def spans(self, start: int) -> list[Span]:
        """The date phrases that begin at this token, longest first."""
        found = Parser(self.tokens[start : start + _LONGEST_DATE]).spans(0)
        return [Span(start, start + span.end, span.readings) for span in found]

    def opening(self) -> Span | None:
        return next(iter(self.spans(0)), None)

    def closing(self) -> Span | None:
        """The longest date phrase that ends the line."""
        end = len(self.tokens)
        first = end
        while first > max(end - _LONGEST_DATE, 0) and self.tokens[first - 1].tags:
            first -= 1
        tail = self.tokens[first:]
        ends = (len(tail), len(tail) - 1) if tail and tail[-1].has("dot") else (len(tail),)
        parser = Parser(tail)
        for start in range(len(tail)):
            if readings := [r for s in parser.spans(start) if s.end in ends for r in s.readings]:
                return Span(first + start, end, readings)
        return None

    def inner(self, *openers: str) -> Span | None:
        """The first date phrase after the first word that opens with one of these tags."""
        starts = [n for n, token in enumerate(self.tokens) if n and token.has(*openers)]
        return next((span for start in starts[:4] for span in self.spans(start)), None)

    def before_verb(self) -> Span | None:
        """German puts the verb last: "Zahnarzt am Freitag anrufen"."""
        if not self.tokens or not self.tokens[-1].word.endswith(("en", "ern", "eln")):
            return None
        span = self.inner("on", "at", "day_word", "every")
        fits = span and span.end == len(self.tokens) - 1
        return span if span and fits and self.tokens[span.start].word in _GERMAN_OPENERS else None

    def dates(self) -> list[Span]:
        """Every phrase that plainly gives a day or a time, wherever it stands."""
        found, position = [], 0
        while position < len(self.tokens):
            spans = self.spans(position) if self.tokens[position].tags else []
            if span := next(filter(self._is_plain, spans), None):
                found.append(span)
            position = span.end if span else position + 1
        return found

    def words(self, span: Span) -> str:
        return self.text[self.tokens[span.start].start : self.tokens[span.end - 1].end]

    def is_topic(self, span: Span) -> bool:
        """Whether the date is what the line is about, as in "book a table for Friday at 8"."""
        return span.start > 0 and self.tokens[span.start - 1].word in cues.TOPIC

    def is_capitalised(self, token: Token) -> bool:
        return self.text[token.start].isupper() and not self.text.isupper()

    def without(self, span: Span) -> str:
        """The owner's other words, as they were typed."""
        before = self.text[: self.tokens[span.start].start].rstrip(" ,")
        rest = self.tokens[span.end :]
        return f"{before} {self.text[rest[0].start :]}".strip() if rest else before

    def keeping_particle(self, span: Span) -> Span:
        """In "turn the heating on tomorrow", the "on" belongs to the verb."""
        first, *rest = self.tokens[span.start : span.end]
        needs_none = rest and rest[0].has("day_word", "idiom", "at", "in", "on", "every", "by")
        particle = first.word in ("on", "an", "zu") and needs_none
        return span._replace(start=span.start + 1) if particle else span

    def _is_plain(self, span: Span) -> bool:
        inside = self.tokens[span.start : span.end]
        if self.words(span).endswith(("'s", "’s")):
            return False
        if any(token.has(*_PLAIN) and not token.has("also_a_word") for token in inside):
            return True
        looks = span.start and self.tokens[span.start - 1].word == "look"
        slots = {"clock"} if inside[0].has("at") and not looks else set()
        slots |= {"ahead"} if inside[0].has("in") else set()
        slots |= {"month"} if any(token.has("month", "on") for token in inside) else set()
        slots |= {"weeks_ahead", "months_ahead"} if inside[0].has("which") else set()
        return any(slots & parts.keys() for parts in span.readings)

    def _ends_in_filler(self) -> bool:
        last = self.tokens[-1]
        # A dot after a number may be the German ordinal's.
        numbered = len(self.tokens) > 1 and self.tokens[-2].has("figure")
        return (
            last.has("please", "comma") or last.word in "!?;…" or (last.has("dot") and not numbered)
        )


# What follows judges the words around a date. Reading half of a date is worse than reading none.


_DAYS = ("day_word", "weekday", "plural_weekday", "holiday", "month", "idiom")
_TIMES = ("digital", "named_time", "meridiem", "oclock", "part", "part_noun", "zone")
_NUMBERS = ("day_number", "hour", "ordinal", "year")
_AMOUNTS = ("unit", "fraction_unit", "frequency", "vague", "last_day")
_RELATIONS = (
    *("after", "before", "past", "later", "from", "to", "between", "and", "by", "every"),
    *("which", "coming", "last", "slash", "half_hour"),
)
_TEMPORAL = _DAYS + _TIMES + _NUMBERS + _AMOUNTS
_OFTEN_MISTYPED = (
    *("tomorrow", "tonight", *WEEKDAYS),
    *("morgen", "uebermorgen", *GERMAN_WEEKDAYS, "naechsten", "naechste"),
)


def looks_temporal(token: Token) -> bool:
    return (token.has(*_TEMPORAL) and not token.has("also_a_word")) or _is_mistyped(token)


def is_whole_date(tokens: list[Token], span: Span) -> bool:
    """Whether the span is all of the date and nothing but the date."""
    inside = tokens[span.start : span.end]
    before, after = tokens[: span.start], tokens[span.end :]
    if _ends_in_its_number(before) and inside[0].has("on") and "clock" in span.readings[0]:
        before = before[:-1]  # The date has its own hour in "Party 3 on 3 March at 9".
    if before and (_opens_weakly(inside) or _leads_in(before, inside[0])):
        return False
    return not (after and _runs_on(inside, after))


def names_another_time(title: list[Token], *, has_day: bool, has_time: bool) -> bool:
    """Whether the title holds something that would change or complete the date."""
    for position, token in enumerate(title):
        before = title[position - 1] if position else None
        following = title[position + 1] if position + 1 < len(title) else None
        if before and before.has("topic"):
            continue
        if token.has("unit") and following and following.has("after", "before", "later"):
            return True
        if token.has("day_word") or (before and _introduces(before, token)):
            return True
        if not has_day and looks_temporal(token) and token.has(*_DAYS, "ordinal", "frequency"):
            return True
        if not has_day and before and before.word.isdigit() and token.word in ("-", ".", "/"):
            return True
        if not has_time and token.has("digital", "meridiem", "oclock") and looks_temporal(token):
            return True
    return False


def joins_another_date(line: Line, own: Span | None) -> bool:
    """Whether a part of the line has a date of its own: "… and on Friday to pay the rent".

    `own` is the date that was read, or None if that stood before the line.
    """
    start, end = own[:2] if own else (0, 0)
    joints = [n for n, token in enumerate(line.tokens) if token.word in cues.JOINING]
    joints = [joint for joint in joints if not start <= joint < end]
    if any(_opens_with_a_time(line.tokens[joint + 1 :]) for joint in joints):
        return True
    for other in line.dates() if joints else ():
        between = range(end, other.start) if other.start >= end else range(other.end, start)
        if any(joint in between for joint in joints) and not line.is_topic(other):
            return True
    return False


def _ends_in_its_number(title: list[Token]) -> bool:
    return len(title) > 1 and title[-1].has("figure") and not title[-2].tags


def _opens_with_a_time(tokens: list[Token]) -> bool:
    """This includes a time that we cannot read, as in "the day after to call"."""
    opening = list(takewhile(lambda token: token.tags and token.word != "to", tokens))
    words = [token.word for token in tokens[:4]]
    if words[:1] in (["on"], ["at"]) and words[2:3] == ["to"]:
        return True  # "on payday to settle up"
    is_linked = [token.word for token in tokens[len(opening) :][:1]] == ["to"]
    is_shifted = any(token.has("before", "after", "later") for token in opening[1:])
    is_timed = any(token.has(*_TEMPORAL) for token in opening)
    return (is_timed and (is_linked or is_shifted)) or words[:2] == ["later", "to"]


def _introduces(before: Token, token: Token) -> bool:
    if before.has("which", "every") and not before.has("also_a_word"):
        return token.has("unit", "weekday", "month", "other", "part_noun") or looks_temporal(token)
    return (before.has("on") and token.has("weekday") and looks_temporal(token)) or (
        before.has("at") and token.has("digital", "hour_figure", "named_time")
    )


def _opens_weakly(inside: list[Token]) -> bool:
    """Whether the first word could as well end the title: "sit in the sun at 3"."""
    first, rest = inside[0], inside[1:]
    if first.has("the") and rest and rest[0].has("also_a_word") and rest[0].has("weekday"):
        return True
    if first.has("weekday") and first.has("also_a_word"):
        return not (rest and rest[0].has("figure", "digital", "ordinal", "comma"))
    if not first.has("figure"):
        return False
    if len(inside) <= 3 and rest and rest[0].has("dot") and not inside[-1].has("month"):
        return True
    evening = next((token for token in rest if not token.has("comma")), first)
    return evening.has("idiom", "day_word") and len(rest) == 1


def _leads_in(before: list[Token], first: Token) -> bool:
    if before[-1].end == first.start and not before[-1].has("comma", "colon"):
        return True
    words = [token for token in before if not _is_filler(token)]
    if not words:
        return False
    last, earlier = words[-1], words[-2] if len(words) > 1 else None
    if last.has("topic", "the") or last.word == "of":
        return True
    if earlier and earlier.has("topic") and last.has("month", "holiday", "weekday", "year"):
        return False
    if earlier and earlier.has("of", "the") and last.has("month", "vague", "unit", "part_noun"):
        return True
    if earlier and earlier.has("on", "by") and first.has("weekday"):
        return True  # "on Plough Monday"
    if last.has("unit", "part_noun") and earlier and earlier.has("count", "which", "every"):
        return True
    if last.has("year", "holiday") and not first.has("weekday", "figure", "at", "digital"):
        return earlier is not None and earlier.has("of", "on", "after", "before")
    return looks_temporal(last) or (last.has(*_RELATIONS) and not last.has("also_a_word"))


def _runs_on(inside: list[Token], after: list[Token]) -> bool:
    last = inside[-1]
    if last.end == after[0].start and not after[0].has("comma", "colon", "dot"):
        return True
    if last.has("also_a_word") and last.has("weekday"):
        return True
    if last.has("hour") and len(inside) > 1 and inside[-2].has("day_word"):
        return True  # "tomorrow 2 lamps"
    words = [token for token in after if not _is_filler(token)]
    if not words:
        return False
    if words[0].has(*_RELATIONS) and not words[0].has("also_a_word"):
        return True
    following = words[1] if words[0].has("of", "on", "at", "for") and len(words) > 1 else words[0]
    return looks_temporal(following)


def _is_filler(token: Token) -> bool:
    return token.has("comma", "colon", "dash", "dot", "open", "close")


def _is_mistyped(token: Token) -> bool:
    """Whether it is a date word with a letter doubled, swapped or left out, as "tomorow" is."""
    word = token.word
    if token.tags or len(word) < 5:
        return False
    return any(
        (word[0], word[-1]) == (known[0], known[-1])
        and abs(len(word) - len(known)) <= 1
        and (set(word) == set(known) or (set(word) < set(known) and len(word) < len(known)))
        for known in _OFTEN_MISTYPED
    )
