"""Queries and Today.md in a vault whose notes have properties, tags, links and tasks.

1,000 and 10,000 notes with properties, tags, links, a private folder and 20,000 dated tasks.
Queries, the first search and making Today.md count CPU time. The slowest query matches every note.
Typing is a save every two seconds.
"""

import random
import time
from collections.abc import Callable
from contextlib import closing
from datetime import date, timedelta
from statistics import median

import psutil

from assistant.base.home import Home
from assistant.core.context import Context
from assistant.features.search import select
from assistant.features.search.query_tools import query_notes
from assistant.features.search.search import Search
from assistant.features.status.service import TodayNote
from assistant.worker.run import Progress, Run
from benchmarks.figure import Figure
from benchmarks.lab import Lab
from benchmarks.probes import cpu_seconds, moment_written, seconds_until_indexed
from tests.rig.owner import Owner

SIZES = (1000, 10_000)
TASKS = 20_000
FOLDERS = 100
TYPING_SECONDS, SAVES_EVERY = 20, 2
QUERIES = (
    ["tags contains book", "rating >= 7", "finished >= 2027-01-01"],
    ["links to [[Note 7]]"],
    ["author = Author 3"],
    ["modified > 2020-01-01"],
    [],
)


def measure(lab: Lab) -> list[Figure]:
    return [figure for size in SIZES for figure in _measure(lab.owner(), size)]


def _measure(owner: Owner, size: int) -> list[Figure]:
    owner.configure(recall={"private_folders": ["Topic 9"]})
    _fill(owner, size)
    owner.jot("todo: measure")
    home, today = Home(owner.home), owner.vault / "Assistant/Today.md"
    with owner.daemon(cold=True) as process, closing(Context.open(home)) as context:
        daemon, built = psutil.Process(process.pid), seconds_until_indexed(owner.home)
        assert select(home, "SELECT count(*) FROM tasks") == [(TASKS,)]
        search = Search(home, context.settings, context.ledger)
        first_search = _milliseconds(lambda: search.find("errand 7", 10))

        record = context.ledger.requests.get(owner.request("measure")["id"])
        run = Run(record, context.settings, context.ledger, context.clock, Progress(), home, {})

        def query(where: list[str]) -> float:
            return median(_milliseconds(lambda: query_notes(run, where=where)) for _ in range(3))

        queries = list(map(query, QUERIES))
        making = median(
            _milliseconds(lambda: TodayNote(context).tick(context.clock.now())) for _ in range(5)
        )
        before = cpu_seconds(daemon)
        for number in range(TYPING_SECONDS // SAVES_EVERY):
            owner.write("Topic 1/Draft.md", f"Draft {number}\n")
            time.sleep(SAVES_EVERY)
        typing = 100 * (cpu_seconds(daemon) - before) / TYPING_SECONDS
        owner.write(
            "Topic 1/Draft.md", f"- [ ] Order the tiles 🔺 📅 {context.clock.now().date()}\n"
        )
        edited = time.monotonic()
        follows = moment_written(today, "Order the tiles") - edited
    notes = f"{size:,} notes"
    return [
        Figure(f"Index of {notes} with {TASKS:,} tasks, in the background", built, "s"),
        Figure(f"First search, {notes}", first_search, "ms", below=1000),
        Figure(f"Query, slowest kind, {notes}", max(queries), "ms", at_most=200),
        Figure(f"Making Today.md, {notes}", making, "ms", at_most=200),
        Figure(f"Saved task to Today.md, {notes}", follows, "s", below=10),
        Figure(f"CPU while the owner types, {notes}", typing, "%", below=10),
    ]


def _fill(owner: Owner, size: int) -> None:
    dice, start = random.Random(1), date.today()
    for number in range(size):
        days = (start + timedelta(dice.randint(-30, 700)) for _ in range(TASKS // size))
        lines = [
            "---",
            f"rating: {dice.randint(1, 10)}",
            f'author: "[[Author {number % 50}]]"',
            f"finished: {date(2026, 1, 1) + timedelta(dice.randint(0, 700))}",
            f"tags: [{dice.choice(['book', 'film', 'recipe'])}]",
            "---",
            f"About #topic/{number % 20}, see [[Note {dice.randrange(size)}]].",
            *["Some words that fill the note, as a paragraph of the owner's would."] * 15,
            *(f"- [ ] Errand {number} {place} 📅 {day}" for place, day in enumerate(days)),
        ]
        owner.write(f"Topic {number % FOLDERS}/Note {number}.md", "\n".join(lines) + "\n")


def _milliseconds(work: Callable[[], object]) -> float:
    """Of CPU, since all of this work is done in this process."""
    started = time.process_time()
    work()
    return (time.process_time() - started) * 1000
