"""A cap that the owner names in the request, such as "1 dollar at most".

The same words can name a price ("pens, at most $0.50 each"), and reading that as a cap would
starve the request. So the phrase must be a clause of its own, or speak of spending on this work.
"""

import re

_NUMBER_WORDS = {
    r"half an?|eine[nm] halben": 0.5,
    r"one|a|ein(?:e[nm])?": 1,
    r"two|zwei": 2,
    r"three|drei": 3,
    r"five|fünf": 5,
    r"ten|zehn": 10,
    r"twenty|zwanzig": 20,
    r"thirty|dreißig": 30,
    r"fifty|fünfzig": 50,
}
_NUMBER = rf"(?:\d+(?:[.,]\d{{1,2}})?|(?:0?\.|0,)\d+|{'|'.join(_NUMBER_WORDS)})"
_CENTS = r"(?:cents?|ct|¢)"
_UNIT = rf"(?:\$|usd|(?:us-)?dollars?|{_CENTS})"
_MONEY = rf"(?:(?:us)?\$ ?{_NUMBER}|{_NUMBER} ?{_UNIT})"
_BEFORE = (
    r"(?:at most|max(?:imum|imal|\.)?|no more than|not more than|(?:cost )?cap(?:ped)?|budget"
    r"|(?:cost )?limit|höchstens|nicht mehr als|kostenlimit)(?: of| at| von|:)?"
)
_AFTER = r"(?:at (?:the )?most|max(?:imum|imal)?|tops|cap|budget|höchstens)"
_LIMIT = rf"(?:{_BEFORE} ?{_MONEY}|{_MONEY} {_AFTER})"
_THIS_WORK = r"(?:on|for) (?:this|it|the research)(?: request| research| task)?"
_IT = r"(?:it|this|the (?:cost|spend(?:ing)?))"
_SPEND = (
    rf"(?:(?:spend(?:ing)?|use|using) (?:{_LIMIT}|(?:up to|under|less than|only) {_MONEY})"
    rf"|(?:don['’]?t|do not) (?:spend (?:more than|over)|exceed|go over) {_MONEY}"
    rf"|(?:keep {_IT} (?:under|below)|stay (?:under|below|within)|(?:cap {_IT}|stop) at"
    rf"|limit {_IT} to|(?:with|on) a (?:budget|cap) of) {_MONEY})"
)
_END = r"(?:,? (?:please|bitte))? ?(?:$|[.,;:!?)\]](?!\d)|[–—-] )"
_START = r"(?:^|[.,;:!?](?!\d)|[(\[–—]| -| and| but| und| aber) ?(?:please |bitte )?"

_CAP = re.compile(
    rf"{_START}(?:{_LIMIT}|{_SPEND})(?: {_THIS_WORK})?(?={_END})"
    rf"|\b{_SPEND}(?: {_THIS_WORK})?(?={_END})"
    rf"|\bspend {_LIMIT}(?= (?:research|compar|look|find)\w*ing\b)"
    rf"|\bgib (?:dafür )?{_LIMIT} (?:dafür )?aus\b|\b{_LIMIT} (?:dafür )?ausgeben\b",
    re.MULTILINE,
)


def named_cap(words: str) -> float | None:
    """Dollars. The caller may use it to lower its cap, never to raise it."""
    text = re.sub(r"[^\S\n]+", " ", words.lower())
    return min((_dollars(match[0]) for match in _CAP.finditer(text)), default=None)


def _dollars(phrase: str) -> float:
    digits = re.search(r"\d+(?:[.,]\d+)?|(?<=[ $])\.\d+", phrase)
    spelled = (
        number
        for words, number in _NUMBER_WORDS.items()
        if re.search(rf"(?:{words}) ?{_UNIT}|\$ ?(?:{words})", phrase)
    )
    number = float(digits[0].replace(",", ".")) if digits else next(spelled)
    return number / 100 if re.search(_CENTS, phrase) else number
