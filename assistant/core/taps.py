"""What can be answered with a tap right now, and what a tap means when it arrives.

A link outlives what it was made for, so its phrase ends in a stamp. A stamped line counts only if
it is exactly one of the taps that are on offer, and of each offer only the first tap counts.
"""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.base.patterns import regex
from assistant.base.text import digest
from assistant.base.values import Value
from assistant.core.context import Context
from assistant.core.handler import Handler, Writer
from assistant.domain.effect import Effect
from assistant.domain.message import OpenQuestion, Receipt
from assistant.domain.request import ID_PATTERN, Attachment, Request, State
from assistant.domain.tap import STAMPED, Tap, append_url, can_be_tapped
from assistant.ledger import Ledger
from assistant.ledger.notices import Notice
from assistant.ledger.requests import Record
from assistant.ledger.state import StateMap

_STALE = "That link is out of date: {} has moved on since."
_SNOOZES = {"Snooze 10 min": "10m", "Snooze 1 hour": "1h", "Snooze 1 day": "24h"}
SNOOZABLE_FOR = timedelta(hours=24)
_RINGING = regex(r"(.+)-\d{8}T\d{6}-\d{8}")
"""The key of a reminder's notice, which begins with its event's uid."""
_ORDER = regex(rf"(approve|reject|undo) ({ID_PATTERN})|({ID_PATTERN}): .+|snooze .+")


class IgnoreTap(Effect):
    """The tap came too late to mean anything. That is no failure, so it never needs the owner."""

    is_command = True
    is_minor = True

    kind: str = "ignore_tap"
    why: str


class IgnoreSecondTap(IgnoreTap):
    is_quiet = True

    kind: str = "ignore_second_tap"


class IgnoreTapHandler(Handler[IgnoreTap]):
    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return f"{self.effect.why} Nothing was changed."


class Tapped(Value):
    """How intake has read a request that a tap made."""

    ignored: str = ""
    """Why it changes nothing, if it does not."""
    is_second: bool = False
    words: str = ""
    """All that rules may read. A model's choice has none, and so can never be a command."""
    stamp: str = ""
    reminder: str = ""
    """The uid of the one that is snoozed."""
    has_more: bool = False
    """Further lines came with a command, and were not read."""

    @property
    def effect(self) -> IgnoreTap:
        return (IgnoreSecondTap if self.is_second else IgnoreTap)(why=self.ignored)


TAPPED = StateMap[Tapped | None]("taps:read", None)
"""By request."""
TAKEN = StateMap[Tap | None]("taps:taken", None)
"""By offer, the tap that has used it up."""


def taps_of(ledger: Ledger, record: Record) -> list[Tap]:
    """Approve and reject, the choices of its question, or undo."""
    id = record.id
    if record.awaits in ("approval", "flood"):
        held = (row.number for row in ledger.effects.of(id) if row.state == "held")
        stamp = str(max(held, default=0))
        return [Tap(label=v.title(), words=f"{v} {id}", stamp=stamp) for v in ("approve", "reject")]
    if record.awaits == "answer":
        return [
            Tap(label=choice, words=f"{id}: {choice}", stamp=str(row.number))
            for row in ledger.effects.of_round(id, record.round)
            if row.state == "applied" and isinstance(row.effect, OpenQuestion)
            for choice in filter(can_be_tapped, row.effect.options)
        ]
    if record.state in (State.DONE, State.FAILED) and any(
        write.state != "undone" and write.path != record.note for write in ledger.journal.of(id)
    ):
        return [Tap(label="Undo", words=f"undo {id}", stamp=str(record.round))]
    return []


def snooze_taps(ledger: Ledger, notice: Notice, now: datetime) -> list[Tap]:
    """None unless it is a reminder's latest ringing, and has not been snoozed by a tap."""
    taps = _snoozes(notice)
    is_open = taps and notice.key in _ringings(ledger, now)
    return taps if is_open and not ledger.state.get(TAKEN[f"snooze {taps[0].stamp}"]) else []


def note_links(context: Context, taps: Iterable[Tap]) -> str:
    """One line of Markdown, or "". Add it only after the text around it was made inert."""
    inbox, vault = context.settings.paths.inbox, context.settings.vault_name
    return " · ".join(f"[{tap.label}]({append_url(vault, inbox, tap)})" for tap in taps)


def read_tap(ledger: Ledger, request: Request, now: datetime) -> tuple[Request, Tapped | None]:
    """The request as the ledger is to hold it. Call in the transaction that adds it."""
    first, _, rest = request.text.strip().partition("\n")
    line = STAMPED.fullmatch(" ".join(first.split()))
    if not (line and (order := _ORDER.fullmatch(line[1]))):
        return request, None
    id, is_choice, has_more = order[2] or order[3], bool(order[3]), bool(rest.strip())
    record = ledger.requests.find(id) if id else None
    if id:
        offer = f"{id} {'undo' if order[1] == 'undo' else 'decide'} {line[2]}"
        offered = [(tap, "") for tap in taps_of(ledger, record)] if record else []
    else:
        offer, ringings = f"snooze {line[2]}", _ringings(ledger, now).values()
        offered = [(tap, uid) for notice, uid in ringings for tap in _snoozes(notice)]
    # A mail's subject repeats the phrase, and a tap follows up no request but the one that asked.
    request = replace(request, subject="", parent=None)
    taken = ledger.state.get(TAKEN[offer])
    for number, (tap, uid) in enumerate(() if taken else offered, 1):
        if line[0] not in (tap.phrase, tap.brief):
            continue
        ledger.state.set(TAKEN[offer], tap)
        request = replace(request, text=f"{tap.words}\n{rest}".strip())
        if not (record and is_choice):
            return request, Tapped(
                words=tap.words, stamp=tap.stamp, reminder=uid, has_more=has_more
            )
        if record.tainted:
            request = _as_data(request, f"{id}: choice {number}\n{rest}", tap.label)
        return replace(request, parent=id), Tapped() if record.model else None
    if taken:
        why = "You have answered this with a tap already."
    elif id and not record:
        why = f"There is no request {id}."
    elif is_choice and record and record.awaits == "answer":
        why = f"That is no choice of the open question. Answer with “{id}: …”, without “(tap …)”."
    else:
        why = _STALE.format(id or "the reminder")
    if is_choice:
        request = _as_data(request, f"A choice for {id}\n{rest}", line[1])
    is_second = bool(taken and line[0] in (taken.phrase, taken.brief) and not has_more)
    return request, Tapped(ignored=why, is_second=is_second, has_more=has_more)


def overtaken(ledger: Ledger, request: str, target: str) -> str:
    """What to say in place of obeying, if a tap's offer has ended between intake and delivery."""
    if not (tapped := ledger.state.get(TAPPED[request])):
        return ""
    offered = {(tap.words, tap.stamp) for tap in taps_of(ledger, ledger.requests.get(target))}
    is_open = (tapped.words, tapped.stamp) in offered
    return "" if is_open else f"{_STALE.format(target)} Nothing was changed."


def unread_lines(ledger: Ledger, request: str) -> list[str]:
    """A remark for its answer, if it needs one."""
    tapped = ledger.state.get(TAPPED[request])
    said = "Only the tap was read. If the lines below it were a request, send them by themselves."
    return [said] if tapped and tapped.has_more else []


def _as_data(request: Request, words: str, choice: str) -> Request:
    """A stranger may have dictated the choice, and a tap must not make it the owner's words."""
    attached = Attachment(name="The choice that the owner tapped", text=choice)
    return replace(request, text=words.strip(), attachments=(attached, *request.attachments))


def _snoozes(notice: Notice) -> list[Tap]:
    stamp = digest(notice.key, 6)
    spans = _SNOOZES.items() if _RINGING.fullmatch(notice.key) else ()
    return [Tap(label=label, words=f"snooze {span}", stamp=stamp) for label, span in spans]


def _ringings(ledger: Ledger, now: datetime) -> dict[str, tuple[Notice, str]]:
    """By its key, each reminder's latest notice and its uid. A snooze rings for its reminder."""
    latest = {
        found[1].removesuffix("-snoozed"): (notice, found[1])
        for notice in ledger.notices.since(now - SNOOZABLE_FOR)
        if (found := _RINGING.fullmatch(notice.key))
    }
    return {notice.key: (notice, uid) for notice, uid in latest.values()}
