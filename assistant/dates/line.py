"""One line of text with its tokens, and the date phrases at its edges."""

from assistant.dates import cues
from assistant.dates.parser import Parser, Span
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
        while self.tokens and self._ends_in_flourish():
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
        """As in "book a table for Friday at 8"."""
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

    def _ends_in_flourish(self) -> bool:
        last = self.tokens[-1]
        # A dot after a number may be the German ordinal's.
        numbered = len(self.tokens) > 1 and self.tokens[-2].has("figure")
        return (
            last.has("please", "comma") or last.word in "!?;…" or (last.has("dot") and not numbered)
        )
