"""Which request a "yes", a "no" or an "undo that" is about. In doubt, none is."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from assistant.base.text import shorten
from assistant.core.context import Context
from assistant.core.feature import is_background
from assistant.core.summary import words_of
from assistant.domain.message import Receipt
from assistant.domain.request import SIGNATURE, State
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.ledger.state import StateMap, StateVar

DECIDED = StateMap[str]("control:decided", "")
"""By request, the id of the one that it approved or undid."""
LAST_DECIDED = StateVar[str]("control:last-decided", "")
"""The request whose proposal was approved or rejected last."""

_UNDO_WITHIN = timedelta(hours=36)
_LOOKED_BACK = 200
_NOTHING = "Nothing was changed."
_OTHER_TEXT = "Other text came with these words."


def open_decisions(ledger: Ledger) -> list[Record]:
    """The requests with an open proposal or question. One request stands for a whole flood."""
    requests = ledger.requests
    return requests.awaiting("approval", "answer") + requests.awaiting("flood", limit=1)


def as_choice(record: Record) -> str:
    """One line with what to write. The proposal's own text may be foreign, and is left out."""
    id = record.id
    if record.awaits in ("approval", "flood"):
        return f"{name_of(record)}, a proposal: “approve {id}” or “reject {id}”"
    return f"{name_of(record)}, a question: “{id}: your answer”"


def decision_meant(context: Context, said: Record) -> Record | Receipt:
    """The proposal or question that a yes or a no is for, or else what to tell the owner."""
    ledger = context.ledger
    if said.parent:
        thread = ledger.requests.thread_before(said)
        found = [r for r in thread if r.awaits in ("approval", "answer") or _job_asks(ledger, r)]
    else:
        found = open_decisions(ledger)
    if not found:
        where = " in this thread" if said.parent else ""
        return Receipt(text=f"No proposal or question is open{where}. {_NOTHING}")
    seen = [record for record in found if _was_open(context, record, said)]
    # One that was decided after the words were written may be the one that they meant.
    last = None if said.parent else ledger.requests.find(ledger.state.get(LAST_DECIDED))
    had_rival = last and last not in found and not _was_open(context, last, said)
    if len(seen) == 1 and is_about_other_text(ledger, said):
        return which_of(found, _OTHER_TEXT)
    if len(seen) == 1 and not had_rival:
        return seen[0]
    return which_of(found, "" if seen else "This came up only after you had written.")


def which_of(found: Sequence[Record], why: str = "") -> Receipt:
    text = f"{why} Which do you mean? {_NOTHING}".lstrip()
    return Receipt(text=text, items=tuple(map(as_choice, found)))


def change_meant(context: Context, said: Record, now: datetime) -> Record | Receipt:
    """The request that an "undo that" is for, or else what to tell the owner.

    It never walks further back by itself, since a second one may be a double tap or sync's work.
    """
    ledger = context.ledger
    found = _changes_before(ledger, said)
    if not (latest := next(found, None)):
        where = "in this thread" if said.parent else "of yours"
        return Receipt(text=f"No request {where} has a change to undo. {_NOTHING}")
    if _is_undone(ledger, latest):
        why = f"{latest.id} was undone already."
    elif _is_at_work(ledger, latest):
        why = f"{latest.id} is still being worked on."
    elif _earliest(said) + _UNDO_WITHIN < said.written or _was_later(context, latest, said):
        why = f"{latest.id} may have come only after you had written."
    elif not said.parent and now - latest.changed > _UNDO_WITHIN:
        why = "Your last change was a while ago."
    elif is_about_other_text(ledger, said) or ledger.journal.of(said.id):
        why = _OTHER_TEXT
    else:
        return latest
    standing = {r.id: r for r in (latest, *found) if not _is_undone(ledger, r)}
    items = tuple(f"{name_of(r)}: “undo {r.id}”" for r in list(standing.values())[:3])
    return Receipt(text=f"{why}{' Which do you mean?' * bool(items)} {_NOTHING}", items=items)


def is_about_other_text(ledger: Ledger, said: Record) -> bool:
    """Above a forward, a quote or a file, a "yes" that replies to nothing of ours may mean that."""
    attached = ledger.requests.attachments(said.id)
    return not said.parent and any(each.name != SIGNATURE for each in attached)


def _changes_before(ledger: Ledger, said: Record) -> Iterator[Record]:
    """The latest first. A request that approved or undid another stands for that one."""
    if said.parent:
        thread = ledger.requests.thread_before(said)
        earlier = thread[: [record.id for record in thread].index(said.parent) + 1][::-1]
    else:
        earlier = [r for r in ledger.requests.before(said, _LOOKED_BACK) if not is_background(r)]
    for record in earlier:
        if record.state == State.SUPERSEDED:
            continue
        if _has_changed(ledger, record) or _is_at_work(ledger, record):
            yield record
        elif decided := ledger.state.get(DECIDED[record.id]):
            yield ledger.requests.get(decided)


def _has_changed(ledger: Ledger, record: Record) -> bool:
    """A report is an answer, and no change."""
    reports = {row.key for row in ledger.effects.of(record.id) if row.effect.holds_answer}
    return any(write.key not in reports for write in ledger.journal.of(record.id))


def _is_at_work(ledger: Ledger, record: Record) -> bool:
    rows = ledger.effects.of(record.id)
    only_looks = bool(rows) and all(row.effect.is_command for row in rows)
    return (record.state in (State.QUEUED, State.RUNNING) or bool(record.ending)) and not only_looks


def _is_undone(ledger: Ledger, record: Record) -> bool:
    writes = ledger.journal.of(record.id)
    return bool(writes or record.state == State.CANCELLED) and all(
        write.state == "undone" for write in writes
    )


def _job_asks(ledger: Ledger, record: Record) -> bool:
    """Its question has gone out, while a job of its own goes on."""
    rows = ledger.effects.of_round(record.id, record.round) if record.is_open else []
    return record.is_past_answer and any(
        r.effect.is_question and r.state == "applied" for r in rows
    )


def _was_open(context: Context, record: Record, said: Record) -> bool:
    """Whether it stood as it does now when the owner wrote, by the ledger's order and the clock."""
    revision = context.ledger.requests.revision_of
    if said.ending and revision(record.id) > revision(said.id):
        return False
    return not _is_after(context, record.changed, _earliest(said), said)


def _was_later(context: Context, record: Record, said: Record) -> bool:
    return _is_after(context, record.written, said.written, said)


def _is_after(context: Context, moment: datetime, written: datetime, said: Record) -> bool:
    """A clock that is set starts anew in each run, so it dates only words that came late."""
    is_set = context.clock.is_set or moment - said.received > timedelta(days=1)
    slack = timedelta(seconds=60 if is_set else 2)
    return moment > written + slack and not (is_set and said.received <= written + slack)


def _earliest(said: Record) -> datetime:
    return min(said.written, said.or_written or said.written)


def name_of(record: Record) -> str:
    return f"{record.id} ({in_brief(record)})"


def in_brief(record: Record) -> str:
    """The text of a watch's request quotes a page, so what we ask for goes by its subject."""
    words = (record.subject or record.channel) if is_background(record) else words_of(record)
    return shorten(words, 60)
