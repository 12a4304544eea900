"""Dates in English and German, read by a grammar that hands on what it is not sure of.

Words become tagged `tokens` by the `vocabulary`, and the `grammar` turns a run of tokens into
readings, each a dictionary of slots. `line` finds these runs, and `scope` judges by the `cues` in
the other words what a date applies to. `days`, `times_of_day` and `when` do the arithmetic, from
the time of `writing`. Callers start from `events`, `deadlines` or `schedules`. Where reading on
would take a guess, `Doubt` is raised.
"""

from assistant.dates.days import Repeat
from assistant.dates.deadlines import Due, find_due, read_due
from assistant.dates.events import find_when, find_when_before, opens_with_time
from assistant.dates.when import Purpose, When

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
