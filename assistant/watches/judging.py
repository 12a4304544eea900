"""Handing a watch's changes to a model, as a request like any other."""

import re
from datetime import datetime
from itertools import accumulate
from uuid import uuid4

from assistant.domain.background import WATCH
from assistant.domain.request import Matter, Request
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.watches.effects import WatchMet
from assistant.watches.notes import Watch
from assistant.watches.state import WatchState

# Short, so that a restless page cannot use up the whole day's share in the morning.
MOST_REQUESTS, WITHIN_SECONDS = 3, 8 * 3600
_CHANGE_CHARACTERS, _PAGE_CHARACTERS = 30_000, 15_000

_TASK = (
    "Judge this condition of a watch on {address} by the attached text alone. In the changes,"
    " lines with - are old and lines with + are new. If {test}, call watch_met; otherwise call"
    " nothing_to_report. Do nothing else. Without tools, begin with Yes or No."
)
_YES = re.compile(r"\W*(?:yes|ja)\b[\s*_.,:;!–—-]*", re.I)
_NO = re.compile(r"\W*(?:no|not|nothing|nein|nichts?)\b|\W*$", re.I)


def may_ask(state: WatchState, now: datetime) -> bool:
    recent = [at for at in state.judged if abs(now.timestamp() - at) < WITHIN_SECONDS]
    return len(recent) < MOST_REQUESTS


def ask(ledger: Ledger, watch: Watch, state: WatchState, now: datetime) -> None:
    sizes = accumulate(map(len, state.changes))
    state.judging = sum(size <= _CHANGE_CHARACTERS for size in sizes)
    texts = {
        "The changes, oldest first": "\n\n".join(state.changes[: state.judging]),
        "How it begins now": state.page[:_PAGE_CHARACTERS],
    }
    test = "a change made it true anew" if state.met else "it holds, or did after any change"
    request = Request(
        channel=WATCH,
        key=uuid4().hex,
        text=f"Watch: {watch.condition}\n\n{_TASK.format(address=watch.address, test=test)}",
        written=now,
        matter=tuple(Matter(name=name, text=text) for name, text in texts.items() if text),
    )
    state.request = ledger.requests.add(request, now).id
    state.judged = [*state.judged, now.timestamp()][-MOST_REQUESTS:]


def has_ended(record: Record) -> bool:
    """A question or a proposal can wait for days, and the watch does not wait with it."""
    return not record.is_open or record.awaits in ("answer", "approval")


def finding(ledger: Ledger, record: Record) -> str | None:
    """What to tell the owner, if the condition is met."""
    for row in ledger.effects.of(record.id):
        if row.state == "applied" and isinstance(row.effect, WatchMet):
            return row.effect.finding
    yes = _YES.match(record.answer)
    return (record.answer[yes.end() :] or "Its condition is met.") if yes else None


def is_unclear(record: Record) -> bool:
    """For a request without a finding: whether the model answered anything but a plain no."""
    return not _NO.match(record.answer)
