"""A cap that the owner names in the request, such as "1 dollar at most".

The same words can name a price ("pens, at most $0.50 each"), and reading that as a cap would
starve the request. So the phrase must be a clause of its own, or speak of spending on this work.
"""

import re

_NUMBER = r"(?:\d+(?:[.,]\d{1,2})?|(?:0?\.|0,)\d+|one|a|ein(?:en)?)"
_MONEY = rf"(?:(?:us)?\$ ?{_NUMBER}|{_NUMBER} ?(?:\$|usd|(?:us-)?dollars?|cents?))"
_BEFORE = (
    r"(?:at most|max(?:imum|imal|\.)?|no more than|not more than|(?:cost )?cap(?:ped)?|budget"
    r"|(?:cost )?limit|höchstens|nicht mehr als|kostenlimit)(?: of| at| von|:)?"
)
_AFTER = r"(?:at (?:the )?most|max(?:imum|imal)?|tops|cap|budget|höchstens)"
_LIMIT = rf"(?:{_BEFORE} ?{_MONEY}|{_MONEY} {_AFTER})"
_THIS_WORK = r"(?:on|for) (?:this|it|the research)(?: request| research| task)?"
_SPEND = (
    rf"(?:(?:spend|use) (?:{_LIMIT}|(?:up to|under|less than|only) {_MONEY})"
    rf"|(?:don['’]?t|do not) spend (?:more than|over) {_MONEY})"
)
_END = r"(?:,? (?:please|bitte))? ?(?:$|[.,;:!?)\]](?!\d)|[–—-] )"
_START = r"(?:^|[.,;:!?](?!\d)|[(\[–—]| -| and| but| und| aber) ?(?:please |bitte )?"

_CAP = re.compile(
    rf"{_START}(?:{_LIMIT}|{_SPEND})(?: {_THIS_WORK})?(?={_END})"
    rf"|\b{_SPEND}(?: {_THIS_WORK})?(?={_END})"
    rf"|\bgib (?:dafür )?{_LIMIT} (?:dafür )?aus\b",
    re.MULTILINE,
)


def named_cap(words: str) -> float | None:
    """Dollars. The caller may use it to lower its cap, never to raise it."""
    text = re.sub(r"[^\S\n]+", " ", words.lower())
    return min((_dollars(match[0]) for match in _CAP.finditer(text)), default=None)


def _dollars(phrase: str) -> float:
    digits = re.search(r"\d+(?:[.,]\d+)?|(?<=[ $])\.\d+", phrase)
    number = float(digits[0].replace(",", ".")) if digits else 1.0
    return number / 100 if "cent" in phrase else number
