"""Text as the stems that are indexed and searched for. One set of rules serves both languages."""

import re
import unicodedata
from functools import lru_cache

_WORD = re.compile(r"[^\W_]+")
_HYPHENATED = re.compile(r"\b([^\W\d_]{1,20})[-‑](?=([^\W\d_]{1,20})\b)")
_INVISIBLE = re.compile("[\u00ad\u200b]")
_ENDING = re.compile(r"(?:(?<=.{4})(?:ing|ung|en)|(?<=.{3})(?:ing|ed|e|s)|(?<=e[lr])n)$")
_PARTICIPLE = re.compile(r"ge(.{4,}?)(?:e?t|en)")
_DOUBLED = re.compile(r"(?<=..)([^aeiou])\1$")
_SPELLED_UMLAUT = re.compile(r"(?<=[aou])e")
_IRREGULAR_PAIRS = """
    bought:buy paid:pay sold:sell sent:send wrote:write written:write met:meet lent:lend spent:spend
    chose:choose chosen:choose drove:drive flew:fly flown:fly broke:break gave:give took:take
    ate:eat lost:lose built:build brought:bring ran:run slept:sleep kept:keep teeth:tooth
    children:child empfohlen:empfehlen
"""
_IRREGULAR: dict[str, str] = dict(re.findall(r"(\w+):(\w+)", _IRREGULAR_PAIRS))


def words(text: str) -> list[str]:
    """In lower case. "Wi-Fi" also gives "wifi", after all the others."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).casefold()
    joined = _HYPHENATED.findall(text) if "-" in text or "‑" in text else []
    return _WORD.findall(text) + [left + right for left, right in joined]


def stems(text: str) -> list[str]:
    return list(filter(None, map(stem, words(text))))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Takes off inflections only, so "reader" stays apart from "read". Letters and digits only."""
    if not word.isascii():
        word = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word))).casefold()
    word = _IRREGULAR.get(word, word)[:60]
    if not word.isalpha():
        return word
    if participle := _PARTICIPLE.fullmatch(word):
        word = participle[1]
    while (shorter := _ENDING.sub("", word, count=1)) != word:
        word = shorter
    word = _DOUBLED.sub(r"\1", _SPELLED_UMLAUT.sub("", word))
    return f"{word[:-1]}i" if len(word) > 2 and word.endswith("y") else word
