"""Whether a date says when to do a thing, or belongs to a name, a noun or a verb in its words.

A date is cut out of the words only after a plain errand, and repeats only after a single deed.
"""

from enum import Enum, auto
from itertools import dropwhile, pairwise, takewhile

from assistant.dates import cues
from assistant.dates.errands import ERRANDS, GERMAN_ERRANDS
from assistant.dates.line import Line
from assistant.dates.names import is_in_a_name
from assistant.dates.parser import Span
from assistant.dates.repeats import repeats


class Belongs(Enum):
    TO_THE_TASK = auto()
    """As in "call Ben on Friday"."""
    TO_EITHER = auto()
    """As in "ask about the keys on Friday". The day is right both ways, but the words must stay."""
    ELSEWHERE = auto()
    """As in "cancel the meeting on Friday", which has to be done sooner."""


def belongs(line: Line, span: Span) -> Belongs:
    return Belongs.ELSEWHERE if is_in_a_name(line, span) else _Around(line, span).judge()


class _Around:
    """The words on both sides of a date."""

    def __init__(self, line: Line, span: Span) -> None:
        words = [token.word for token in line.tokens]
        self.date = line.tokens[span.start]
        self.is_in_lower_case = not line.is_capitalised(self.date)
        self.repeats = any(map(repeats, span.readings))
        self.slots = {slot for parts in span.readings for slot in parts}
        self.is_calendar_day = not self.slots.isdisjoint({"day", "first", "holiday"})
        self.is_named_day = self.is_calendar_day or "weekday" in self.slots
        # In "I need to call Ben", the task is to call Ben.
        self.before = list(dropwhile(cues.LEAD_IN.__contains__, words[: span.start]))
        self.after = words[span.end :]
        self.is_negated = not cues.NEGATION.isdisjoint(words) and "forget" not in words
        self.names = cues.PEOPLE | {t.word for t in line.tokens[1:] if line.is_capitalised(t)}
        # English puts the verb first and German last.
        last = [word for word in self.before if word != ","][-1:]
        self.verbs = {*self.before[:1], *filter(_is_german_verb, last), *self.after[-1:]}

    def judge(self) -> Belongs:
        if self.is_negated:
            return Belongs.ELSEWHERE
        if self.date.has("by"):
            return self._deadline()
        if not self.before:
            return Belongs.ELSEWHERE if cues.CLAUSE & set(self.after[:1]) else Belongs.TO_THE_TASK
        if self._has_clause() or self._is_reported() or self._tells_a_state():
            return Belongs.ELSEWHERE
        if self.repeats:
            is_own = self._is_one_deed() and not self._is_done_once()
            return Belongs.TO_THE_TASK if is_own else Belongs.ELSEWHERE
        if "ahead" in self.slots and not self.is_named_day:
            return Belongs.TO_THE_TASK
        return self._after_occasion() or self._after_noun() or self._after_verb()

    def _deadline(self) -> Belongs:
        word, is_reported = self.date.word, self._is_reported()
        lasts = word in ("until", "till", "bis") and cues.LASTING & {*self.before, *self.after}
        is_theirs = is_reported and (self._has_infinitive() or self._has_clause())
        if lasts or is_theirs or (word != "by" and self._tells_a_state()):
            return Belongs.ELSEWHERE
        is_plain = not (is_reported or self._has_clause() or word in ("until", "till"))
        return Belongs.TO_THE_TASK if is_plain else Belongs.TO_EITHER

    def _is_one_deed(self) -> bool:
        """With a second verb, as in "try paying monthly", it may be that one which repeats."""
        pairs = pairwise(self.before)
        if any(_is_gerund(word) and earlier not in cues.BEFORE_A_NOUN for earlier, word in pairs):
            return False
        things = [word for word in self.before[1:] if word not in ("the", "my", "our")]
        is_short = len(things) <= 2 and cues.DETERMINERS.isdisjoint(things)
        return is_short or "every" in self.slots or bool(self.verbs & (ERRANDS | {"check"}))

    def _is_done_once(self) -> bool:
        """As "ask about paying monthly" is, and "get the paper delivered daily"."""
        verb, *others = self.before
        topics = cues.TOPIC - {"for", "fuer"}
        if "every" not in self.slots and verb not in cues.TAKES_FOR:
            topics |= {"for", "fuer", "on", "of"}  # A single word is sooner part of a topic.
        if topics.intersection(self.before) or cues.SETTING_UP & self.verbs:
            return True
        if not others:
            return False
        if verb in ("set", "sign"):
            return others[0] == "up"
        last = others[-1]
        is_caused = verb in ("get", "have", "make") and (_is_participle(last) or last in cues.VERBS)
        return is_caused or last in ("auf", "als", "as") or self._has_infinitive()

    def _after_occasion(self) -> Belongs | None:
        if len(self.before) == 1 and self.before[0] in cues.SCHEDULING | cues.SETTING_UP:
            return Belongs.ELSEWHERE  # "reschedule Thursday"
        near = [n for n in range(len(self.before))[-4:] if _is_occasion(self.before[n])]
        earlier = self.before[: near[-1]] if near else []
        if cues.TOPIC.intersection(earlier) or cues.RELATION.intersection(earlier[1:]):
            return Belongs.ELSEWHERE
        if not near or cues.SCHEDULING.isdisjoint([*earlier, *self.verbs]):
            return None
        # Nobody leaves it until tomorrow to book what takes place tomorrow.
        is_when_to_book = self.verbs & cues.BOOKING and not self.is_named_day
        return Belongs.TO_EITHER if is_when_to_book else Belongs.ELSEWHERE

    def _after_noun(self) -> Belongs | None:
        """Any noun after "for" or "about" may be an occasion, unless it is a person."""
        pairs = enumerate(pairwise([*self.before, ""]))
        links = [n for n, pair in pairs if pair[0] in cues.TOPIC or pair == ("of", "the")]
        if not links:
            return None
        verb, link, *noun = ["", *self.before][links[-1] :]
        if not self.is_named_day:
            is_for_it = link in ("for", "fuer") and verb not in cues.TAKES_FOR
            return Belongs.TO_EITHER if is_for_it and not self.names.issuperset(noun) else None
        if link == "for" and verb in cues.TAKES_FOR:
            return Belongs.TO_EITHER
        if self.names.issuperset(noun) and not self.date.has("weekday"):
            return Belongs.TO_EITHER if self.is_calendar_day else None
        is_a_thing = not (cues.DETERMINERS | {"die", "den", "das"}).isdisjoint(noun)
        is_for_it = link in ("for", "fuer") and (self.date.has("weekday") or is_a_thing)
        is_nouns = self.is_calendar_day or is_for_it or self.verbs & cues.LOOKING_BACK
        return Belongs.ELSEWHERE if is_nouns else Belongs.TO_EITHER

    def _after_verb(self) -> Belongs:
        if not self.is_named_day:
            return Belongs.TO_EITHER if self._has_infinitive() else Belongs.TO_THE_TASK
        if self.verbs & cues.RESERVING:
            return Belongs.ELSEWHERE
        # "Buy the Mail on Sunday" and "tickets to Big Wednesday" may end in a name.
        is_open = len(self.before) > 2 and (self.date.has("weekday") or self.before[-2] == "the")
        ends_in_name = is_open and self.before[-1] in self.names - cues.PEOPLE
        is_plain = self._is_errand() and not (ends_in_name or self._has_infinitive())
        return Belongs.TO_THE_TASK if is_plain else Belongs.TO_EITHER

    def _is_errand(self) -> bool:
        if len(self.before) == 1 and not self.after:
            return True  # "dentist on Friday"
        if self.verbs & GERMAN_ERRANDS:
            return True
        if self.date.has("weekday") and self.is_in_lower_case and len(self.before) > 1:
            # No capital tells "buy milk friday" from "buy black friday".
            is_thing = self.before[-2] in ("the", "my", "our") or self.before[-1] in cues.PEOPLE
            if not is_thing and self.before[0] not in cues.MEETING:
                return False
        return self.before[0] in ERRANDS

    def _has_clause(self) -> bool:
        """There is one in "check that it is open", and none in "fix that tap"."""
        points = self.before[1:2] == ["that"] and self.before[0] not in ("check", "confirm", "note")
        return not cues.CLAUSE.isdisjoint(self.before[2:] if points else self.before)

    def _has_infinitive(self) -> bool:
        following = {two for one, two in pairwise(self.before) if one == "to"}
        if self.verbs & cues.TAKES_TO:
            return bool(following & cues.VERBS - self.names)
        return bool(following - self.names - cues.DETERMINERS - cues.PLACES)

    def _is_reported(self) -> bool:
        """Whether the last words are for somebody else to hear or to do."""
        if self.before[:1] in (["get"], ["find"], ["arrange"], ["hire"], ["order"]):
            return self._has_infinitive()
        verb, *said = list(dropwhile(lambda word: word not in cues.REPORTING, self.before)) or [""]
        said = list(takewhile(lambda word: word not in cues.TOPIC, said))
        is_told = verb in ("tell", "know", "warn") and len(said) > 2
        is_invited = verb == "invite" and len(said) > 1
        return is_told or is_invited or not {"to", "that", ",", ":"}.isdisjoint(said)

    def _tells_a_state(self) -> bool:
        if self.date.word == "coming" and self.before[-1].endswith("s"):
            return True  # "Sam's coming Friday"
        words = [word for word in self.before[1:] if word not in ("out", "up", ",")]
        last = words[-1] if words and words[-1] not in self.names else ""
        is_past = _is_participle(last) and self.before[0] not in ("get", "have")
        return is_past or not cues.STATE.isdisjoint([last, *self.after[:1]])


def _is_german_verb(word: str) -> bool:
    return word.endswith(("en", "ern", "eln"))


def _is_gerund(word: str) -> bool:
    """Without its "ing", a word such as "string" has no vowel left."""
    is_noun = word.endswith("thing") or word in cues.NOUNS_IN_ING
    return word.endswith("ing") and not is_noun and not set(word[:-3]).isdisjoint("aeiouy")


def _is_participle(word: str) -> bool:
    return len(word) >= len("dated") and word.endswith("ed") and not word.endswith("eed")


def _is_occasion(word: str) -> bool:
    return word in cues.OCCASION or word.endswith(cues.OCCASION_ENDINGS)
