"""What a pasted list costs at two sizes, and how long a stop takes in the middle of it.

It is `mail-flood` for lines that are pasted into the inbox. Its target is 20 times, because the 500
are not held and fit into one batch. The stop is the slowest of seven SIGTERMs while 5,000 lines are
taken and delivered, after which each to-do must exist once.
"""

import time

from assistant.base.home import Home
from benchmarks.figure import Figure
from benchmarks.lab import Lab
from benchmarks.probes import spent_on
from tests.rig.owner import Owner

FEW, MANY = 500, 5_000
# Ten times the work. The many are also held for approval, and the ledger's indexes grow.
MOST_TIMES_FEW = 20
KINDS = {"to-dos": "todo: pay invoice {}", "events": "event: Meeting {} with Ida on 3 March at 9"}
STOP_AFTER_SECONDS = (0.5, 1, 2, 3, 4)


def measure(lab: Lab) -> list[Figure]:
    figures = []
    for kind, line in KINDS.items():
        (few_cpu, few_mib), (cpu, mib) = _cost(lab, line, FEW), _cost(lab, line, MANY)
        figures += [
            Figure(f"{FEW} pasted {kind}, CPU", few_cpu, "s"),
            Figure(f"{MANY:,} of them, CPU", cpu, "s", at_most=round(few_cpu * MOST_TIMES_FEW)),
            Figure(f"{FEW} pasted {kind}, written to disk", few_mib, "MiB"),
            Figure(
                f"{MANY:,} of them, written", mib, "MiB", at_most=round(few_mib * MOST_TIMES_FEW)
            ),
        ]
    return [*figures, Figure(f"Slowest stop amid {MANY:,} lines", _slowest_stop(lab), "s", below=5)]


def _cost(lab: Lab, line: str, count: int) -> list[float]:
    owner = lab.owner()
    owner.jot(*map(line.format, range(count)))
    with spent_on(Home(owner.home).ledger) as spent:
        owner.run_once()
        if count > FEW:
            _approve(owner)
            owner.run_once()
    if (made := len(owner.todos()) + len(owner.feed())) != count:
        raise RuntimeError(f"{count} lines gave {made} results.")
    return spent


def _slowest_stop(lab: Lab) -> float:
    owner, stops = lab.owner(), []
    owner.jot(*map(KINDS["to-dos"].format, range(MANY)))
    for phase in ("taking", "delivering"):
        for seconds in STOP_AFTER_SECONDS[: 2 if phase == "taking" else None]:
            with owner.daemon() as daemon:
                time.sleep(seconds)
                asked = time.monotonic()
                daemon.terminate()
                daemon.wait()
                stops.append(time.monotonic() - asked)
        if phase == "taking":
            owner.run_once(None)
            _approve(owner)
    owner.run_once(None)
    if len(set(owner.titles())) != len(owner.todos()) or len(owner.todos()) != MANY:
        raise RuntimeError(f"After the stops, {MANY} lines gave {len(owner.todos())} to-dos.")
    return max(stops)


def _approve(owner: Owner) -> None:
    first = owner.read("Assistant/Status.md").partition("“approve ")[2].partition("”")[0]
    owner.jot(f"approve {first}")
