"""Tells a date from the same words in the name of a book, a film or a paper."""

from assistant.dates import cues
from assistant.dates.line import Line
from assistant.dates.parser import Span
from assistant.dates.tokens import Token, is_english

_HAS_A_CAPITAL = ("weekday", "plural_weekday", "month", "holiday", "meridiem", "zone")


def is_in_a_name(line: Line, span: Span) -> bool:
    """Capitals give away "USA Today" and "Tomorrow Never Dies", and a verb "watch Wednesday"."""
    before, inside = line.tokens[: span.start], line.tokens[span.start : span.end]
    first = inside[0]
    if not before:
        following = line.tokens[span.end :][:2]
        is_title = len(following) == 2 and all(map(line.is_capitalised, [first, *following]))
        return is_title and is_english(first)
    is_media = any(token.word in cues.MEDIA for token in before)
    if not all(is_english(token) for token in inside if token.word.isalpha()):
        # Every German noun has a capital, so only that of an adverb tells.
        is_odd = first.has("day_word", "frequency") and line.is_capitalised(first)
        return is_odd or (is_media and first.has("weekday", "plural_weekday"))
    plain = [token.word for token in before[1:] if not line.is_capitalised(token)]
    is_about = not cues.TOPIC.union(["of"]).isdisjoint(plain[-1:])
    meets = before[0].word in cues.MEETING and not (is_about or first.has("frequency"))
    if meets or (first.has("by") and not is_media):
        return False
    if any(_has_odd_capital(line, token) for token in inside):
        return is_media or span.end > 2 or not line.is_capitalised(before[0])
    if any("clock" in parts for parts in span.readings):
        return is_media and len(inside) == 1 and first.has("digital")  # "read John 3:16"
    after_name = len(before) > 1 and line.is_capitalised(before[-1])
    if first.has("on"):
        return is_media and after_name
    if first.has("weekday") and not cues.BEFORE_A_PERSON.isdisjoint(plain[-1:]):
        return is_media
    if first.has("weekday", "plural_weekday", "holiday"):
        return is_media or after_name
    return is_media and first.has("month", "figure")


def _has_odd_capital(line: Line, token: Token) -> bool:
    return line.is_capitalised(token) and not token.has(*_HAS_A_CAPITAL)
