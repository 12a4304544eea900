"""The phrases that steer a request, with its id or without."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import get_args

from assistant.core.context import Context
from assistant.core.feature import is_background
from assistant.core.hooks import Hooks
from assistant.core.taps import unread_lines
from assistant.core.triage import capture
from assistant.dates.values import Locale
from assistant.domain.outcome import Outcome
from assistant.domain.request import QUOTED_MAIL, SIGNATURE, TASK, State
from assistant.features.conversation.effects import Action, Control
from assistant.features.conversation.meaning import (
    decision_meant,
    open_decisions,
)
from assistant.ledger.requests import Record
from assistant.phrases.assent import PATTERNS, UNDO_IN_GERMAN, Verdict, verdict_of
from assistant.phrases.rules import ANY, END, ID, Phrase, Rule, Ruling, alone, follow_up, just


class ConversationHooks(Hooks):
    def after_intake(self, context: Context, record: Record, now: datetime) -> None:
        """A yes or a no joins the thread of the one open question, as a reply would."""
        if not record.parent and _verdict(record) in ("approve", "reject"):
            meant = decision_meant(context, record)
            if isinstance(meant, Record) and meant.awaits == "answer":
                context.ledger.requests.join(record.id, meant)

    def reader(self, context: Context, record: Record) -> Callable[[str, Locale], Ruling] | None:
        """Unless the words answer a question, a model could only pretend to obey them."""
        if not (verdict := _verdict(record)):
            return None
        if verdict != "undo" and _is_answer(context, record, verdict):
            return lambda _words, _locale: None
        nameless = (Control(action=verdict, target=""),)
        # "k7mq: approve" names its request, and "k7mq: yes" only a thread.
        return lambda words, locale: (follow_up(words) and capture(words, locale)) or nameless

    def complete(self, context: Context, record: Record, outcome: Outcome) -> Outcome:
        """After a yes that no rule knew, a model tends to propose the same thing once more.

        A part of a proposal is a new one, since approving the old one would do the rest as well.
        """
        ledger = context.ledger
        for asker in ledger.requests.thread_before(record):
            held = [row.effect for row in ledger.effects.of(asker.id) if row.state == "held"]
            if asker.awaits == "approval" and held and all(e in outcome.effects for e in held):
                others = tuple(effect for effect in outcome.effects if effect not in held)
                said = f"The earlier proposal is still open: write “approve {asker.id}”."
                outcome = replace(
                    outcome, effects=others, caveat=f"{outcome.caveat} {said}".strip()
                )
        return outcome

    def remarks(self, context: Context, record: Record) -> list[str]:
        return unread_lines(context.ledger, record.id)


def _verdict(record: Record) -> Verdict | None:
    if is_background(record) or record.channel == TASK:
        return None
    named, rest = follow_up(record.text) or ("", "")
    return verdict_of(rest if named == record.parent else record.text)


def _is_answer(context: Context, record: Record, verdict: Verdict) -> bool:
    """Whether work goes on with these words: after a question, or on what came with them."""
    ledger = context.ledger
    if not (thread := ledger.requests.thread_before(record)):
        # "Do it" above a forward is an order. A quoted mail may be our own digest, and is none.
        sent = (each for each in ledger.requests.attachments(record.id) if each.text or each.file)
        is_order = verdict == "approve" and any(
            a.name not in (QUOTED_MAIL, SIGNATURE) for a in sent
        )
        return is_order and not open_decisions(ledger)
    if any(f" as {record.id}." in asker.reason for asker in thread):
        return True  # It was taken as the answer before, and is tried again.
    if isinstance(meant := decision_meant(context, record), Record):
        return meant.awaits != "approval"
    # A model may also ask in a plain reply. If that proposed nothing, nothing can be doubled.
    last = thread[-1]
    only_spoke = all(row.effect.holds_answer for row in ledger.effects.of(last.id))
    asks = last.state == State.DONE and "?" in last.answer.rpartition("\n")[2]
    return asks and only_spoke and not any(each.awaits == "approval" for each in thread)


def _control(action: Action) -> Rule:
    return alone(lambda target, _locale: Control(action=action, target=target.lower()))


def _with_id(verbs: str) -> str:
    return rf"(?:{verbs}):? {ID}{END}|{ID}:? (?:bitte )?(?:{verbs}){END}"


# It has the shape of no id, and of no word either, so that a model could only pretend to obey.
_MISTYPED_ID = r"((?a:(?=[a-z]*\d)[a-z\d]{3,8}|[b-df-hj-np-tv-xz]{4,8}))"

_GERMAN: dict[Action, str] = {
    "undo": UNDO_IN_GERMAN,
    "approve": "genehmigen?|freigeben|bestätigen?",
    "reject": "ablehnen|verwerfen",
}

PHRASES: tuple[Phrase, ...] = (
    *((ANY, _with_id(action), _control(action)) for action in get_args(Action)),
    *(
        (ANY, rf"{action}:? {_MISTYPED_ID}{END}", _control(action))
        for action in get_args(Action)
        if action != "cancel"  # "Cancel 4711" may be about an order.
    ),
    ("de", _with_id("abbrechen|abbruch|stornieren?|stopp"), _control("cancel")),
    ("de", _with_id("wiederholen?|nochmal|erneut versuchen"), _control("retry")),
    *(("de", _with_id(verbs), _control(action)) for action, verbs in _GERMAN.items()),
    ("de", rf"brich {ID} ab{END}", _control("cancel")),
    ("de", rf"mache? {ID} rückgängig{END}", _control("undo")),
    ("de", rf"gib {ID} frei{END}", _control("approve")),
    ("de", rf"lehne? {ID} ab{END}", _control("reject")),
    (ANY, rf"revert:? {ID}{END}", _control("undo")),
    *((ANY, pattern, just(Control(action=each, target=""))) for each, pattern in PATTERNS.items()),
)
