"""Cuts a line into tokens and tags each with everything that it could mean in a date."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assistant.capture.dates.vocabulary import Tags, Vocabulary, fold, number_tags, vocabulary

_TOKEN = re.compile(
    r"(?P<zone>(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific)"
    r"(?:/[a-z_-]+){1,2})"
    r"|(?P<digital>(?:(?<=\d)t)?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?![0-9]))"
    r"|(?P<ordinal>[0-9]{1,2})(?:st|nd|rd|th|ten|ter|te)\b"
    r"|(?P<digits>[0-9]+)"
    r"|[^\W\d_]+(?:['’‘ʼ][^\W\d_]*)?"
    r"|\S",
    re.IGNORECASE,
)
_NUMERIC = {"figure", "count", "year", "ordinal"}


@dataclass
class Token:
    word: str
    """Folded, as the vocabulary spells it."""
    start: int
    end: int
    tags: Tags

    def has(self, *tags: str) -> bool:
        return not self.tags.keys().isdisjoint(tags)


def tokenize(line: str, languages: Sequence[str]) -> list[Token]:
    known = vocabulary(tuple(languages))
    words = [token for found in _TOKEN.finditer(line) for token in _read(found, known)]
    tokens = list(_joined(words, known))
    _untag_labelled_numbers(tokens, line)
    _settle_am(tokens)
    return tokens


def _read(found: re.Match[str], known: Vocabulary) -> list[Token]:
    word = fold(found[0])
    if found.lastgroup:
        return [Token(word, *found.span(), _literal_tags(found.lastgroup, found[found.lastgroup]))]
    if word not in known.tags and (halves := _compound(word, known)):
        return [Token(half, *found.span(), known.tags[half]) for half in halves]
    return [Token(word, *found.span(), known.tags.get(word, {}))]


def _literal_tags(kind: str, text: str) -> Tags:
    if kind == "zone":
        return {"zone": text}
    if kind == "digital":
        return {"digital": text.lstrip("tT")}
    if kind == "ordinal":
        return {"ordinal": int(text)}
    if len(text) == 8 and text.startswith("20"):
        return {"idiom": {"year": int(text[:4]), "month": int(text[4:6]), "day": int(text[6:])}}
    return _digit_tags(text) if len(text) <= 4 else {}


def _digit_tags(text: str) -> Tags:
    value = int(text)
    if len(text) == 4:
        return {"year": value} if 1900 <= value < 2200 else {"vague": True} if value < 1900 else {}
    tags = number_tags(value)
    if len(text) <= 2:
        tags["figure"] = value
    if len(text) == 2:
        tags |= {"short_year": value} | ({"minute": value} if value < 60 else {})
    if "hour" in tags:
        # As text, because the zero of "06" says that it is not six in the evening.
        tags["hour"] = tags["hour_figure"] = text
    return tags | ({"five": True} if text == "5" else {})


def _compound(word: str, known: Vocabulary) -> tuple[str, str] | None:
    """German writes a weekday and a part of the day as one word: "Freitagabend"."""
    for cut in range(6, min(len(word) - 3, 12)):
        day, part = known.tags.get(word[:cut], ()), known.tags.get(word[cut:], ())
        if "weekday" in day and any(tag in part for tag in ("part", "part_noun", "morgen")):
            return word[:cut], word[cut:]
    return None


def _joined(words: list[Token], known: Vocabulary) -> Iterator[Token]:
    """One token for each entry of several words, and for an abbreviation with its dot."""
    position = 0
    while position < len(words):
        token, position = _longest_entry(words, position, known)
        dotted = position < len(words) and words[position].word == "."
        if dotted and token.tags and token.word[-1:].isalpha() and not token.has("ordinal"):
            token.end = words[position].end
            position += 1
        yield token


def _longest_entry(words: list[Token], start: int, known: Vocabulary) -> tuple[Token, int]:
    first = words[start]
    best, spelling = (first, start + 1), first.word
    for position in range(start + 1, min(start + 2 * known.longest.get(spelling, 0), len(words))):
        if words[position].word not in (".", "-"):
            spelling += " " + words[position].word
            if tags := known.tags.get(spelling):
                best = Token(spelling, first.start, words[position].end, tags), position + 1
    return best


def _untag_labelled_numbers(tokens: list[Token], line: str) -> None:
    """The number in "chapter 3.4", "B12" or "Anna's 30th" belongs to the word before it."""
    inside = False
    for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], None], strict=False):
        glued = before.end == token.start
        if inside and glued and (token.has("figure") or token.word in (".", "-", "/")):
            token.tags = {}
            continue
        owned = token.has("ordinal") and line[: before.end].lower().endswith(("'s", "’s"))
        named = (
            before.has("label") or owned or (glued and before.word.isalpha() and not before.tags)
        )
        opens_date = after is not None and after.has("month", "meridiem", "oclock")
        inside = (
            named and token.has(*_NUMERIC) and not (opens_date and after and after.word != "am")
        )
        if inside:
            token.tags = {}


def _settle_am(tokens: list[Token]) -> None:
    """ "Am" is the morning in "at 3 am Friday" and a preposition in "um 3 am Freitag"."""
    for position, token in enumerate(tokens):
        if token.word == "am" and token.has("meridiem") and token.has("on"):
            before, after = tokens[max(position - 2, 0) : position], tokens[position + 1 :][:2]
            tags = dict(token.tags)
            del tags["meridiem"]
            token.tags = tags if _is_german_am(before, after) else {"meridiem": 0}


def _is_german_am(before: list[Token], after: list[Token]) -> bool:
    if not before or not before[-1].has("figure", "digital", "spelled", "oclock"):
        return True
    german, english = vocabulary(("de",)).tags, vocabulary(("en",)).tags
    neighbours = [token.word for token in before + after[:1]]
    dotted_day = len(after) == 2 and after[0].has("day_number") and after[1].has("dot")
    preceded = any(word in ("um", "uhr", "gegen") for word in neighbours)
    followed = any(token.word in german and token.word not in english for token in after[:1])
    return dotted_day or preceded or followed
