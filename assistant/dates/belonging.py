"""Whether a date says when to do a thing, or belongs to a name, a noun or a verb in its words."""

from enum import Enum, auto
from itertools import pairwise

from assistant.dates import cues
from assistant.dates.line import Line
from assistant.dates.parser import Span
from assistant.dates.repeats import repeats
from assistant.dates.tokens import Token, is_english

_SPELLED_WITH_A_CAPITAL = ("weekday", "plural_weekday", "month", "holiday", "meridiem", "zone")
_NAMES_A_DAY = {"weekday", "day", "first", "holiday"}


class Belongs(Enum):
    TO_THE_TASK = auto()
    """As in "call Ben on Friday"."""
    TO_EITHER = auto()
    """As in "ask about the keys on Friday". The day is right both ways, but the words must stay."""
    ELSEWHERE = auto()
    """As in "cancel the meeting on Friday", which has to be done sooner."""


def belongs(line: Line, span: Span) -> Belongs:
    before = _without_lead_in([token.word for token in line.tokens[: span.start]])
    after = [token.word for token in line.tokens[span.end :]]
    # English puts the verb first and German last.
    verbs = {*before[:1], *before[-1:], *after[-1:]}
    if _is_in_a_name(line, span) or not cues.NEGATION.isdisjoint(before + after):
        return Belongs.ELSEWHERE
    if line.tokens[span.start].has("by"):
        return _deadline(line.tokens[span.start].word, before, after)
    if not before:
        return Belongs.ELSEWHERE if cues.CLAUSE & set(after[:1]) else Belongs.TO_THE_TASK
    if _has_clause(before) or _is_reported(before) or _tells_a_state(before, after):
        return Belongs.ELSEWHERE
    if any(map(repeats, span.readings)):
        return Belongs.ELSEWHERE if _is_done_once(before, verbs) else Belongs.TO_THE_TASK
    slots = {slot for parts in span.readings for slot in parts}
    if "ahead" in slots and not slots & _NAMES_A_DAY:
        return Belongs.TO_THE_TASK
    found = _after_occasion(before, verbs, slots) or _after_topic(line, span, verbs, slots)
    is_shared = _has_infinitive(before) or _ends_in_a_name(line, span)
    return found or (Belongs.TO_EITHER if is_shared else Belongs.TO_THE_TASK)


def _without_lead_in(words: list[str]) -> list[str]:
    """In "I need to call Ben", the task is to call Ben."""
    start = 0
    while start < len(words) and words[start] in cues.LEAD_IN:
        start += 1
    return words if words[:start] == ["dont"] else words[start:]


def _deadline(opening: str, before: list[str], after: list[str]) -> Belongs:
    lasts = opening in ("until", "till", "bis") and not cues.LASTING.isdisjoint(before + after)
    if lasts or _is_reported(before) or (opening != "by" and _tells_a_state(before, after)):
        return Belongs.ELSEWHERE
    is_plain = not _has_clause(before) and opening not in ("until", "till")
    return Belongs.TO_THE_TASK if is_plain else Belongs.TO_EITHER


def _is_done_once(before: list[str], verbs: set[str]) -> bool:
    """As "ask about paying monthly" is, and "get the paper delivered daily"."""
    has_topic = not (cues.TOPIC - {"for", "fuer"}).isdisjoint(before)
    pairs = pairwise(before[:-1])
    has_gerund = any(one in cues.BEFORE_GERUND and two.endswith("ing") for one, two in pairs)
    ends_in_verb = len(before) > 2 and (_is_participle(before[-1]) or before[-1] in cues.VERBS)
    sets_up = not cues.SETTING_UP.isdisjoint(verbs) or before[-1] in ("auf", "zu", "als", "as")
    return has_topic or has_gerund or ends_in_verb or sets_up or _has_infinitive(before)


def _after_occasion(before: list[str], verbs: set[str], slots: set[str]) -> Belongs | None:
    near = [n for n in range(len(before))[-4:] if _is_occasion(before[n])]
    earlier = set(before[: near[-1]]) if near else set()
    if earlier & (cues.TOPIC | cues.RELATION):
        return Belongs.ELSEWHERE
    if not near or not (earlier | verbs) & cues.SCHEDULING:
        return None
    # Nobody leaves it until tomorrow to book what takes place tomorrow.
    is_when_to_book = verbs & cues.BOOKING and not slots & _NAMES_A_DAY
    return Belongs.TO_EITHER if is_when_to_book else Belongs.ELSEWHERE


def _after_topic(line: Line, span: Span, verbs: set[str], slots: set[str]) -> Belongs | None:
    before = line.tokens[: span.start]
    topics = [n for n, token in enumerate(before) if token.word in cues.TOPIC]
    if not topics or not slots & _NAMES_A_DAY:
        return None
    *_, at = topics
    if all(line.is_capitalised(each) or each.word in cues.PEOPLE for each in before[at + 1 :]):
        return None
    is_verbs_own = at > 0 and before[at - 1].word in cues.TAKES_FOR and before[at].word == "for"
    is_nouns = verbs & cues.LOOKING_BACK or not (is_verbs_own or slots.isdisjoint({"day", "first"}))
    return Belongs.ELSEWHERE if is_nouns else Belongs.TO_EITHER


def _has_clause(before: list[str]) -> bool:
    """There is one in "check that it is open", and none in "fix that tap"."""
    points = before[1:2] == ["that"] and before[0] not in ("check", "confirm", "note")
    return not cues.CLAUSE.isdisjoint(before[2:] if points else before)


def _has_infinitive(before: list[str]) -> bool:
    return any(one == "to" and two in cues.VERBS for one, two in pairwise(before))


def _is_reported(before: list[str]) -> bool:
    """Whether the last words are for somebody else to hear or to do."""
    if before[:1] in (["get"], ["find"], ["arrange"], ["hire"]):
        return _has_infinitive(before)
    verb = next((n for n, word in enumerate(before) if word in cues.REPORTING), None)
    if verb is None:
        return False
    said = before[verb + 1 :]
    is_told = before[verb] in ("tell", "let", "warn") and len(said) > 2 and "about" not in said
    return is_told or not {"to", "that", ",", ":"}.isdisjoint(said)


def _tells_a_state(before: list[str], after: list[str]) -> bool:
    has_it_done = before[:1] in (["get"], ["have"])
    if len(before) > 1 and not has_it_done and _is_participle(before[-1]):
        return True
    return not cues.STATE.isdisjoint([*before[1:][-2:], *after[:1]])


def _is_participle(word: str) -> bool:
    return len(word) >= len("dated") and word.endswith("ed") and not word.endswith("eed")


def _is_occasion(word: str) -> bool:
    return word in cues.OCCASION or word.endswith(cues.OCCASION_ENDINGS)


def _is_in_a_name(line: Line, span: Span) -> bool:
    """Capitals give away "USA Today" and "Tomorrow Never Dies", and a verb "watch Wednesday"."""
    before, inside = line.tokens[: span.start], line.tokens[span.start : span.end]
    first = inside[0]
    if not all(is_english(token) for token in inside if token.word.isalpha()):
        return bool(before) and first.has("day_word", "frequency") and line.is_capitalised(first)
    if not before:
        following = line.tokens[span.end :][:2]
        return len(following) == 2 and all(map(line.is_capitalised, [first, *following]))
    is_media = any(token.word in cues.MEDIA for token in before)
    meets = before[0].word in cues.MEETING and not first.has("frequency")
    if meets or (first.has("by") and not is_media):
        return False
    if any(_has_odd_capital(line, token) for token in inside):
        return len(before) > 1 or is_media
    if any("clock" in parts for parts in span.readings) or first.has("day_word", "idiom"):
        return False
    after_name = len(before) > 1 and line.is_capitalised(before[-1])
    if first.has("on"):
        return is_media and after_name
    if not first.has("weekday", "plural_weekday", "month", "holiday", "figure"):
        return False
    plain = [token.word for token in before[1:] if not line.is_capitalised(token)]
    is_addressed = first.has("weekday") and not cues.BEFORE_A_PERSON.isdisjoint(plain[-1:])
    return is_media or (after_name and not is_addressed and not first.has("figure", "month"))


def _ends_in_a_name(line: Line, span: Span) -> bool:
    """As in "buy the Mail on Sunday"."""
    *_, article, name = [line.tokens[0], *line.tokens[: span.start]]
    is_on = line.tokens[span.start].word == "on" and line.tokens[0].word not in cues.MEETING
    return is_on and article.word == "the" and line.is_capitalised(name)


def _has_odd_capital(line: Line, token: Token) -> bool:
    return line.is_capitalised(token) and not token.has(*_SPELLED_WITH_A_CAPITAL)
