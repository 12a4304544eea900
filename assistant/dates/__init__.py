"""Dates in English and German, read by a grammar that hands on what it is not sure of.

Words become tagged `tokens` by the `vocabulary`. The `parser` matches them against the `grammar`,
`locate` decides which words are the date and which the title, and `resolve` does the arithmetic.
`belonging` and `hours` hold the result against the `cues` in the other words, and `writing`
against what is known of when they were written.
"""

from assistant.dates.deadlines import Due, find_due, read_due
from assistant.dates.locate import find_when, find_when_before, opens_with_time
from assistant.dates.repeats import Repeat
from assistant.dates.resolve import Purpose, When

__all__ = [
    "Due",
    "Purpose",
    "Repeat",
    "When",
    "find_due",
    "find_when",
    "find_when_before",
    "opens_with_time",
    "read_due",
]
