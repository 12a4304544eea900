"""Waking the errands whose time or mail has come, and what follows from a woken run."""

from dataclasses import replace
from datetime import datetime

from assistant.base.text import show_time
from assistant.core.context import Context
from assistant.core.excerpts import nested
from assistant.core.feature import provided
from assistant.core.hooks import Hooks
from assistant.core.service import Service, Stage
from assistant.core.summary import headline
from assistant.domain.effect import Effect
from assistant.domain.message import Message
from assistant.domain.outcome import EMPTY_ANSWER, Outcome
from assistant.domain.request import State
from assistant.features.errands.awaited import note_start
from assistant.features.errands.effects import KeepReply, TellInDigest, Wait, senders_of
from assistant.features.errands.store import ERRANDS, OUT_OF_REACH, Errand, Mailbox, local, parked
from assistant.features.errands.todos import only_waits, open_todos
from assistant.features.todos import ChangeTodo
from assistant.ledger.requests import Record, next_round
from assistant.vault.inert import inert, inert_line
from assistant.vault.links import wikilink

MAX_WAKES = 20


class ErrandService(Service):
    name = "Errands"
    stage = Stage.DELIVER

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._seen: object = None
        self._next: float | None = None

    def tick(self, now: datetime) -> float | None:
        """It reads the errands only when the ledger has changed or the next time has come."""
        is_time = self._next is not None and self._next <= now.timestamp()
        if is_time or self._seen != self.ledger.revision():
            seen, times = self.ledger.revision(), []
            for record, errand in parked(self.ledger):
                if errand.mail_for(record.round + 1) or errand.is_due(now):
                    self._wake(record.id, now)
                else:
                    times.append(errand.until.timestamp())
            self._seen, self._next = seen, min(times, default=None)
        return self._next and self._next - now.timestamp()

    def _wake(self, id: str, now: datetime) -> None:
        ledger = self.ledger
        with ledger.transaction():  # A command may have cancelled it just now.
            record, errand = ledger.requests.get(id), ledger.state.get(ERRANDS[id])
            if not (errand and errand.is_parked(record)) or self._is_followed_up(record):
                return
            if not errand.mail_for(record.round + 1) and _unseen(self.context, errand):
                self._tell_of_trouble(record, errand, now)
                return
            for row in ledger.effects.of_round(id, record.round):
                if row.state in ("held", "pending"):
                    ledger.effects.carry_over(row, row.state)
            if not record.tainted:
                ledger.origins.keep_clean(id)
            note_start(self.context, id)
            changes = next_round(record) | {"awaits": "worker", "answer": "", "note": None}
            ledger.requests.move(id, State.QUEUED, now, **changes)

    def _is_followed_up(self, record: Record) -> bool:
        """The owner's newer words go first, since they may move or end the wait."""
        requests = self.ledger.requests
        busy = [*requests.in_state(State.QUEUED), *requests.in_state(State.RUNNING)]
        busy += requests.awaiting("model", "key", "budget")
        return any(other.parent and other.thread == record.thread for other in busy)

    def _tell_of_trouble(self, record: Record, errand: Errand, now: datetime) -> None:
        """Once for each deadline, the owner hears why nothing comes of it."""
        if trouble := _trouble(self.context, errand):
            key = f"{record.id}-unseen-{errand.until:%Y%m%d%H%M}"
            text = (
                f"{record.id} cannot tell whether {errand.senders} has answered. {trouble}"
                f" It goes on once it can. “retry {record.id}” goes on without looking."
            )
            if record.reply_to is None:
                self.ledger.notices.add(key, "trouble", text, now)
            else:
                message = Message(
                    key=key,
                    channel=record.channel,
                    reply_to=record.reply_to,
                    request=record.id,
                    text=inert(text),
                )
                self.ledger.messages.add(message, now)


class ErrandHooks(Hooks):
    def after_intake(self, context: Context, record: Record, now: datetime) -> None:
        if mailboxes(context):
            note_start(context, record.id, only_if_set=True)

    def complete(self, context: Context, record: Record, outcome: Outcome) -> Outcome:
        """Keeps the reply, and makes a round quiet that leaves the owner nothing to do."""
        if not (errand := context.ledger.state.get(ERRANDS[record.id])):
            return outcome
        mails = errand.mail_for(record.round)
        effects = [effect for effect in outcome.effects if not effect.is_silence]
        is_wordless = outcome.failure.endswith(EMPTY_ANSWER)
        failure = "" if mails and is_wordless else outcome.failure
        is_open = failure or any(effect.is_wait or effect.is_question for effect in effects)
        if errand.mail_for(record.round + 1) != mails and not is_open:
            # Mail came while the worker ran, so a further round must read it.
            wakes = context.ledger.effects.waits_before(record.id, record.round)
            terms = Wait(until=errand.until, mail_from=errand.mail_from, note=errand.note)
            effects += [terms] if wakes < MAX_WAKES else []
        waits_on = not outcome.text.strip() and [type(each) for each in effects] == [Wait]
        asks_nothing = all(isinstance(effect, Wait | ChangeTodo) for effect in effects)
        is_quiet = asks_nothing and (mails or waits_on) and not (failure or outcome.caveat)
        if mails and is_quiet and not any(effect.is_wait for effect in effects):
            effects += _ticks(context, record, effects)
        added: list[Effect] = [KeepReply(mails=mails)] if mails and not failure else []
        added += [TellInDigest(senders=senders_of(mails))] if is_quiet else []
        return replace(outcome, effects=(*effects, *added), failure=failure)

    def remarks(self, context: Context, record: Record) -> list[str]:
        errand = context.ledger.state.get(ERRANDS[record.id]) if record.is_open else None
        if not (errand and errand.mail_from and errand.round == record.round):
            return []
        if not mailboxes(context):
            return ["No mailbox is set up, so it cannot see mail and only waits for the time."]
        return list(filter(None, [*errand.asides, _trouble(context, errand)]))


def _ticks(context: Context, record: Record, effects: list[Effect]) -> list[Effect]:
    """A to-do that stood only for the wait ends with it, unless the model has had its say."""
    judged = {effect.ref for effect in effects if isinstance(effect, ChangeTodo)}
    return [
        ChangeTodo(ref=task.block_id, status="done")
        for task in open_todos(context, record.id)
        if task.block_id and task.block_id not in judged and only_waits(task.description)
    ]


class _WaitingFor:
    """Status.md is composed anew every ten minutes, which must not read every errand again."""

    def __init__(self) -> None:
        self._basis: object = None
        self._lines: list[str] = []

    def __call__(self, context: Context, now: datetime) -> list[str]:
        basis = context.ledger, context.ledger.revision(), now.date(), context.settings.stay
        if basis != self._basis:
            self._lines, self._basis = _lines(context, now), basis
        return self._lines


waiting_for = _WaitingFor()


def _lines(context: Context, now: datetime) -> list[str]:
    """One list item of inert Markdown for each parked errand, the next to wake first."""
    lines, today = [], now.date()
    for record, errand in sorted(parked(context.ledger), key=lambda p: p[1].until.timestamp()):
        rows = context.ledger.effects.of_round(record.id, record.round)
        failed = (row.receipt.text for row in rows if row.state == "failed" and row.receipt)
        until = show_time(local(context.settings, errand.until), today)
        since = show_time(errand.since.astimezone(now.tzinfo).date(), today)
        what = f"Mail from {errand.senders}, since" if errand.mail_from else "Since"
        when = f"At the latest on {until}" if errand.mail_from else f"On {until}"
        # The plan shares its line with the link, so a private report hides both from models.
        link = f" {wikilink(record.note, 'So far')}" if record.note else ""
        facts = [
            inert_line(f"{what} {since}"),
            inert_line(f"{when}: {errand.note or 'it goes on.'}") + link,
            *map(inert_line, filter(None, (*failed, *ErrandHooks().remarks(context, record)))),
        ]
        lines.append("\n".join([f"- {headline(record)}", *map(nested, facts)]))
    return lines


def awaits_of(context: Context, record: Record) -> dict[str, str | None] | None:
    """What `status --json` says a request waits for. The time is the one on Status.md."""
    errand = context.ledger.state.get(ERRANDS[record.id]) if record.is_open else None
    if not (errand and errand.is_parked(record)):
        return None
    until = local(context.settings, errand.until)
    return {"until": f"{until:%Y-%m-%dT%H:%M}", "mail_from": errand.senders or None}


def mailboxes(context: Context) -> list[str]:
    return [each.name for each in provided(Mailbox) if each.is_on(context.settings)]


def _unseen(context: Context, errand: Errand) -> list[str]:
    """The mailboxes in which the reply may lie."""
    return [name for name in mailboxes(context) if errand.mail_from and name not in errand.looked]


def _trouble(context: Context, errand: Errand) -> str:
    whys = ((n, context.ledger.state.get(OUT_OF_REACH[n])) for n in _unseen(context, errand))
    return " ".join(f"It cannot reach {name}: {why}" for name, why in whys if why)
