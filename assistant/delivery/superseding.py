"""What a request inherits from the earlier wording of its line."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Literal, TypeVar

from assistant.context import Context
from assistant.domain.digest import digest
from assistant.domain.effects.events import AddEvent
from assistant.domain.effects.todos import AddTodo, Priority
from assistant.domain.request import State
from assistant.ledger import Ledger
from assistant.ledger.journal import Write
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.hunks import contents
from assistant.vault.revisions import revision
from assistant.vault.todo_list import parse_tasks

Added = TypeVar("Added", AddTodo, AddEvent)
OwnersEdit = Literal["changed"] | Priority
"""Ticked, reworded or deleted; or else the section that a to-do was moved to."""


def supersede(ledger: Ledger, old: Record, new: Record, now: datetime) -> None:
    ledger.marks.set(f"replaces:{new.id}", old.id)
    if old.state != State.SUPERSEDED:
        ledger.withdraw(old.id, State.SUPERSEDED, f"Replaced by {new.id}.", now)


def has_dates(ledger: Ledger, request: str) -> bool:
    effects = (row.effect for row in ledger.effects.of(request))
    return any(isinstance(e, AddEvent) or (isinstance(e, AddTodo) and e.due) for e in effects)


def note_owners_edits(context: Context, request: str) -> None:
    """Call before the request is taken back, which hides what the owner deleted or moved."""
    ledger = context.ledger
    if ledger.marks.get(f"edited:{request}") is None:
        writes = {write.key: write for write in ledger.journal.of(request)}
        rows = [r for r in ledger.effects.of(request) if r.state == "applied" and r.key in writes]
        edits = {row.key: _owners_edit(context, row, writes[row.key]) for row in rows}
        ledger.marks.set(f"edited:{request}", {key: e for key, e in edits.items() if e})


def is_owners_now(ledger: Ledger, request: str, effect: Added) -> bool:
    """The owner has changed this very item, and a mended typo must not bring it back."""
    return any(
        edit == "changed"
        and revision(old.title, effect.title) == "corrected"
        and replace(old, title=effect.title) == effect
        for old, edit in _edited(ledger, request, effect)
    )


def section_for(ledger: Ledger, request: str, todo: AddTodo) -> Priority:
    """Where the owner had moved its earlier wording, unless the new one names another priority."""
    for old, edit in _edited(ledger, request, todo):
        if edit != "changed" and old.priority == todo.priority and revision(old.title, todo.title):
            return edit
    return todo.priority


def rings_after(ledger: Ledger, record: Record) -> datetime:
    """A reminder for the very moment of writing rings. One that has rung already does not."""
    paths = (w.path for id in _earlier(ledger, record.id) for w in ledger.journal.of(id))
    rung = [row.reminded_until for row in map(ledger.events.at, paths) if row and row.event.alarm]
    return max([record.written - timedelta(seconds=1), *rung])


def _earlier(ledger: Ledger, request: str) -> Iterator[str]:
    while request := ledger.marks.get(f"replaces:{request}"):
        yield request


def _edited(ledger: Ledger, request: str, like: Added) -> Iterator[tuple[Added, OwnersEdit]]:
    for id in _earlier(ledger, request):
        edits = ledger.marks.get(f"edited:{id}") or {}
        for row in ledger.effects.of(id):
            if row.key in edits and isinstance(row.effect, type(like)):
                yield row.effect, edits[row.key]


def _owners_edit(context: Context, row: EffectRow, write: Write) -> OwnersEdit | None:
    if not isinstance(row.effect, AddTodo | AddEvent):
        return None
    text = context.vault.read(write.path) or ""
    if digest(text) == write.after_digest:
        return None
    if isinstance(row.effect, AddTodo):
        written = {line for hunk in write.hunks for line in contents(hunk["added"])}
        for task in parse_tasks(text):
            if task.raw in written and task.block_id == f"va-{row.key}":
                return None if task.priority == row.effect.priority else task.priority
    return "changed"
