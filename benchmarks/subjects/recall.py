"""Building and searching the index of a large vault.

Notes of 250 words, drawn by Zipf's law, and 50 questions in the same words. Each search first has
to take in one edited note. Python's start is not counted. A running daemon lists the notes that
change; without one, a search looks at every note.
"""

import random
import time
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median

from assistant.base.home import Home
from assistant.core.context import Context
from assistant.features.search.search import Search
from assistant.features.search.tracking import changed_notes
from benchmarks.figure import Figure
from benchmarks.lab import Lab
from benchmarks.probes import seconds_until_indexed, wait_until
from tests.rig.owner import Owner

NOTES = 10_000
FOLDERS = 200
WORDS_PER_NOTE = 250
VOCABULARY = 30_000
SYLLABLES = [consonant + vowel for consonant in "bdfghklmnprstvwz" for vowel in "aeiou"]


def measure(lab: Lab) -> list[Figure]:
    owner = lab.owner()
    questions = fill(owner)
    with owner.daemon():
        first = seconds_until_indexed(owner.home)
        searches = _time(owner, questions)
    alone = _time(owner, questions)
    return [
        Figure(f"First index of {NOTES:,} notes, in the background", first, "s", below=20),
        Figure("Search, median", median(searches), "ms", below=50),
        Figure("Search, slowest", max(searches), "ms"),
        Figure("Search with the daemon stopped, median", median(alone), "ms"),
    ]


def fill(owner: Owner) -> list[str]:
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


def _time(owner: Owner, questions: list[str]) -> list[float]:
    """Whole searches, each of which first has to take in a note that was edited."""
    notes = random.Random(2).sample(sorted(owner.vault.glob("Topic*/*.md")), len(questions))
    times = []
    with closing(Context.open(Home(owner.home))) as context:
        search = Search(context.home, context.settings, context.ledger)
        for question, note in zip(questions, notes, strict=True):
            word = f"added{time.monotonic_ns()}"
            note.write_text(f"{note.read_text()}{word}\n")
            wait_until(partial(_is_heard, owner, note), "the daemon to hear of the edit", 0.05)
            started = time.perf_counter()
            assert search.find(question, 10), question
            times.append((time.perf_counter() - started) * 1000)
            assert [owner.vault / hit.path for hit in search.find(word, 10)] == [note]
    return times


def _is_heard(owner: Owner, note: Path) -> bool:
    """A daemon lists an edit some milliseconds after it was made."""
    listed = changed_notes(Home(owner.home), owner.vault)
    return not listed or note.relative_to(owner.vault).as_posix() in listed.paths
