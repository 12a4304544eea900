"""Telling old inbox lines that sync brought back from lines that the owner typed again.

Sync restores a stale version of the note, so its lines return with their old neighbours or in their
old place. An owner adds a line at the end.
"""

from datetime import datetime, timedelta
from itertools import accumulate
from uuid import uuid4

from assistant.channels.inbox.reading import Jot
from assistant.domain.wording import shorten
from assistant.ledger import Ledger
from assistant.ledger.jottings import Jotting
from assistant.vault.revisions import revision

# Lines that were jotted further apart than this never stood in the note together.
_NEIGHBOURS = 10
# Lines that are added at the end after this long are a habit, such as the weekly shopping.
_HABIT = timedelta(days=3)


def returned_lines(
    ledger: Ledger,
    path: str,
    jots: list[Jot],
    known: list[Jotting | None],
    vanished: list[Jotting],
    now: datetime,
) -> dict[int, Jotting]:
    """Those that sync brought back, by their position among the jots.

    `known` has, for each jot, the jotting that stood in the note at the last reading, if one did.
    `vanished` are the jottings that stood there then, and no longer do.
    """
    texts = {jot.identity for jot, present in zip(jots, known, strict=True) if not present}
    absent = {text: ledger.jottings.absent(path, text) for text in texts}
    old = {
        position: absent[jot.identity].pop()
        for position, jot in enumerate(jots)
        if not known[position] and absent[jot.identity]
    }
    numbers = {jotting.seq for jotting in old.values()}
    newest = _newest_from(_with_continued(jots, known, vanished))
    # A stale version of the note takes newer lines away, or has its old ones above them.
    end = len(jots) if vanished else max((n for n, line in enumerate(known) if line), default=-1)
    together = {n: jotting for n, jotting in old.items() if _has_neighbour(jotting, numbers)}
    surely = {
        position: jotting
        for position, jotting in old.items()
        if jotting.place == "copy"
        or (position in together and position < end)
        # Back above a line that was written after it, so it was not typed there again.
        or (jotting.place == "swept" and newest[position + 1] > jotting.seq)
    }
    appended = {n: line for n, line in together.items() if n not in surely}
    if len(appended) < len(together):  # some came by sync, so recent others will have too
        return surely | {n: line for n, line in appended.items() if _is_recent(ledger, line, now)}
    return surely | _unless_typed_again(ledger, appended, now)


def _unless_typed_again(
    ledger: Ledger, appended: dict[int, Jotting], now: datetime
) -> dict[int, Jotting]:
    """Old neighbours at the very end may be sync's work or the owner's, so the owner is told.

    Sync keeps their order, and an owner who was told and writes them once more means it.
    """
    told = ledger.marks.get("inbox:doubted") or []
    doubted = {
        position: line
        for position, line in appended.items()
        if _is_recent(ledger, line, now) and line.seq not in told
    }
    numbers = [line.seq for line in doubted.values()]
    if not doubted or numbers != sorted(numbers):
        return {}
    ledger.marks.set("inbox:doubted", numbers)
    first = shorten(doubted[min(doubted)].text, 60)
    text = (
        f"Old inbox lines are back, from “{first}” on. Sync can do that, so they were not run"
        " again. If you meant them, write them once more."
    )
    ledger.notices.add(f"returned-{uuid4().hex}", "trouble", text, now)
    return doubted


def _is_recent(ledger: Ledger, jotting: Jotting, now: datetime) -> bool:
    """A line from before `init` has no age, and is never run unasked."""
    record = ledger.requests.get(jotting.request) if jotting.request else None
    return record is None or now - record.received < _HABIT


def _with_continued(
    jots: list[Jot], known: list[Jotting | None], vanished: list[Jotting]
) -> list[Jotting | None]:
    """The newest line keeps its place among the others while the owner types on in it."""
    for position in reversed(range(len(jots) if vanished else 0)):
        if not known[position] and revision(vanished[-1].text, jots[position].identity):
            return [*known[:position], vanished[-1], *known[position + 1 :]]
    return known


def _has_neighbour(jotting: Jotting, numbers: set[int]) -> bool:
    near = range(jotting.seq - _NEIGHBOURS, jotting.seq + _NEIGHBOURS + 1)
    return len(numbers.intersection(near)) > 1


def _newest_from(lines: list[Jotting | None]) -> list[int]:
    """For each position, and the one after the last: the highest `seq` from there to the end."""
    upwards = (line.seq if line else 0 for line in reversed(lines))
    return list(accumulate(upwards, max, initial=0))[::-1]
