"""Building and searching the index of a large vault."""

import random
import time
from contextlib import closing
from itertools import accumulate
from operator import add
from statistics import median

import psutil

from assistant.config.home import Home
from assistant.context import Context
from assistant.recall.index import Index, with_index
from assistant.recall.search import Search
from benchmarks.figure import Figure
from benchmarks.lab import Lab
from benchmarks.probes import wait_until
from tests.rig.owner import Owner

NOTES = 10_000
FOLDERS = 200
WORDS_PER_NOTE = 250
VOCABULARY = 30_000
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]


def measure(lab: Lab) -> list[Figure]:
    owner = lab.owner()
    questions = _fill(owner)
    with owner.daemon() as process:
        started, children = time.monotonic(), psutil.Process(process.pid).children
        wait_until(children, "the indexer to start", 0.02)
        wait_until(lambda: not children(), "the first index")
        first = time.monotonic() - started
    with closing(Context.open(Home(owner.home))) as context:
        search = Search(context.home, context.settings, context.ledger)
        checks, searches = with_index(context.home, lambda index: _time(search, index, questions))
    return [
        Figure(f"First index of {NOTES:,} notes, in the background", first, "s", below=20),
        Figure("Search, median", median(searches), "ms", below=50),
        Figure("Search, slowest", max(searches), "ms"),
        Figure("Looking for changed notes before a search", median(checks), "ms"),
        Figure("That look and the search together", median(map(add, checks, searches)), "ms"),
    ]


def _fill(owner: Owner) -> list[str]:
    """Writes notes whose words follow Zipf's law, and returns questions in the same words."""
    dice = random.Random(1)
    words = ["".join(dice.choices(SYLLABLES, k=dice.randint(2, 5))) for _ in range(VOCABULARY)]
    weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def prose(count: int) -> str:
        return " ".join(dice.choices(words, cum_weights=weights, k=count))

    for number in range(NOTES):
        lines = "\n".join(prose(25) for _ in range(WORDS_PER_NOTE // 25))
        owner.write(f"Topic {number % FOLDERS}/{prose(2)} {number}.md", f"{lines}\n")
    return [f"Where is the {prose(dice.randint(1, 4))}?" for _ in range(50)]


def _time(search: Search, index: Index, questions: list[str]) -> tuple[list[float], list[float]]:
    checks, searches = [], []
    for question in questions:
        started = time.perf_counter()
        search.update(index)
        checked = time.perf_counter()
        assert search.look_up(index, question, 10), question
        checks.append((checked - started) * 1000)
        searches.append((time.perf_counter() - checked) * 1000)
    return checks, searches
