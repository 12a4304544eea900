"""The "On …, Anna wrote:" of any language, known by its shape: a date, a time and an address on
up to four lines, and a colon at the end."""

import re

from mail import boundaries

_ADDRESS = re.compile(r"[<(（]\W{0,2}?[^\s<>()@]{1,64}@[^\s<>()]{1,255}|@\S{1,255}:$")
_DATE = re.compile(r"(?<![\d:])(?:\d{4}|\d\d?[./-] ?\d\d?[./-] ?\d\d)(?![\d:])")
_CLOCK = re.compile(r"\d[:h]\d\d|(?<![\d.])\d\d?\.\d\d(?!\.?\d)")
_DIRECTION_MARKS = "\u200e\u200f\u202a\u202b\u202c\u2068\u2069"
_MOST_LINES = 4
_NARROWEST_WRAP = 65


def ending_at(lines: list[str], last: int) -> tuple[int, set[str]]:
    """Where the sentence that ends here with a colon begins, and which of "address", "date" and
    "clock" it holds. Each occurs once, so a line that repeats one is the sender's."""
    if not lines[last].rstrip(_DIRECTION_MARKS).endswith((":", "：")):
        return last, set()
    first, found = last, _facts(lines[last])
    may_be_whole = lines[last][:1].isupper() and boundaries.attribution_length(
        lines, last, before_quote=True
    )
    for at in range(last - 1, max(last - _MOST_LINES, -1), -1):
        line, below = lines[at], lines[at + 1]
        if not line or line.endswith(("?", "!", ":")) or _facts(line) & found:
            break
        is_torn = line.endswith(("<", "(")) or below.startswith(("<", "(")) or below == ":"
        is_torn = is_torn or (line.endswith(">") and " " not in below)
        if first < last and not is_torn and boundaries.begins_attribution(below):
            break
        if may_be_whole and not is_torn and len(f"{line} {below.split()[0]}") < _NARROWEST_WRAP:
            break
        facts = _facts(" ".join(lines[at : last + 1]))
        # A day alone is what people write too.
        if is_torn or facts - found - {"date"} or (facts > found and len(facts) == 3):
            first, found = at, facts
    return first, found


def _facts(text: str) -> set[str]:
    rest, addresses = _ADDRESS.subn("", text)
    facts = {"address": addresses, "date": _DATE.search(rest), "clock": _CLOCK.search(rest)}
    return {name for name, is_there in facts.items() if is_there}
