"""What follows from the outcome of a woken run."""

from dataclasses import replace
from datetime import datetime

from assistant.core.context import Context
from assistant.core.hooks import Hooks
from assistant.domain.effect import Effect
from assistant.domain.outcome import EMPTY_ANSWER, Outcome
from assistant.features.errands.awaited import note_start
from assistant.features.errands.effects import KeepReply, TellInDigest, Wait, senders_of
from assistant.features.errands.store import (
    ERRANDS,
    MAX_WAKES,
    mailboxes,
    remarks_on,
)
from assistant.features.errands.todos import only_waits, open_todos
from assistant.features.todos import ChangeTodo
from assistant.ledger.requests import Record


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
        return remarks_on(context, record)


def _ticks(context: Context, record: Record, effects: list[Effect]) -> list[Effect]:
    """A to-do that stood only for the wait ends with it, unless the model has had its say."""
    judged = {effect.ref for effect in effects if isinstance(effect, ChangeTodo)}
    return [
        ChangeTodo(ref=task.block_id, status="done")
        for task in open_todos(context, record.id)
        if task.block_id and task.block_id not in judged and only_waits(task.description)
    ]
