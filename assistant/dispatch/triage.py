"""The first look at a request: a rule answers it, or it needs a worker, or it must wait."""

from datetime import datetime, timedelta

from assistant.capture import Unclear, capture
from assistant.delivery.gate import commit, commit_ruled
from assistant.dispatch.completion import OWNERS_ALONE, locale_of, todos_for_jot
from assistant.domain.background import ROUTINE, WATCH
from assistant.domain.effects import Chore, Effect
from assistant.domain.effects.conversation import Control, ImportInbox
from assistant.domain.outcome import Outcome
from assistant.domain.request import MAX_REQUEST_CHARACTERS, State
from assistant.duty import Duty
from assistant.ledger.requests import Record
from assistant.vault.links import find_links, resolve

# A phone uploads a photo only while Obsidian is open, which may next be tomorrow.
ATTACHMENT_PATIENCE = timedelta(hours=24)
_ATTACHMENT_POLL_SECONDS = 5

_NO_MODEL = "It needs a model, and none is set up. Run `assistant setup`."


class Triage(Duty):
    name = "Rules"

    def tend(self, now: datetime) -> float | None:
        requests = self.ledger.requests
        incomplete = requests.awaiting("attachment")
        for record in incomplete:
            if not self._missing_attachment(record, now):
                requests.move(record.id, State.QUEUED, now)
        if requests.queued(None, limit=1):
            with self.ledger.transaction():
                for record in requests.queued(None):
                    self._route_safely(record, now)
        if not incomplete:
            return None
        # Looking means walking the vault, so the pauses grow with the wait.
        waited = min(now - record.received for record in incomplete).total_seconds()
        return max(_ATTACHMENT_POLL_SECONDS, waited / 10)

    def _route_safely(self, record: Record, now: datetime) -> None:
        try:
            self._route(record, now)
        except (ValueError, ArithmeticError, LookupError, RecursionError) as error:
            failure = f"It could not be read ({error!r}). Try other words."
            commit(self.context, record, Outcome(failure=failure), now)

    def _route(self, record: Record, now: datetime) -> None:
        if failure := _objection(record):
            commit(self.context, record, Outcome(failure=failure), now)
            return
        if record.chore:
            self._start_chore(record, record.chore, now)
            return
        # A watch's words are a condition to judge, whatever phrase they look like.
        locale = locale_of(self.context, record)
        ruled = None if record.channel == WATCH else capture(record.text, locale)
        if isinstance(ruled, tuple):
            self._follow_rule(record, ruled, now)
        elif not any("main" in model.roles for model in self.settings.models):
            self._do_without_model(record, ruled, now)
        elif missing := self._missing_attachment(record, now):
            reason = f"“{missing}” has not synced yet. “retry {record.id}” goes on without it."
            self.ledger.requests.move(
                record.id, State.WAITING, now, awaits="attachment", reason=reason
            )
        else:
            self.ledger.requests.move(record.id, State.QUEUED, now, awaits="worker")
            self._answer_question(record, now)

    def _follow_rule(self, record: Record, effects: tuple[Effect, ...], now: datetime) -> None:
        reserved = (Control, ImportInbox, *OWNERS_ALONE)
        if record.channel == ROUTINE and any(isinstance(each, reserved) for each in effects):
            failure = "A routine cannot give this command. Write it to the inbox yourself."
            commit(self.context, record, Outcome(failure=failure), now)
        elif len(effects) == 1 and isinstance(effects[0], Chore):
            self._start_chore(record, effects[0], now)
        else:
            commit_ruled(self.context, record, effects, now)

    def _start_chore(self, record: Record, chore: Chore, now: datetime) -> None:
        self.ledger.requests.assign(record.id, chore)
        self.ledger.requests.move(record.id, State.QUEUED, now, awaits="worker")

    def _answer_question(self, record: Record, now: datetime) -> None:
        """A follow-up that no rule took is the answer to its thread's open question."""
        for asker in self.ledger.requests.thread_before(record) if record.parent else ():
            if asker.awaits == "answer":
                reason = f"Answered; it continues as {record.id}."
                self.ledger.requests.move(
                    asker.id, State.WAITING, now, awaits="follow-up", reason=reason
                )

    def _do_without_model(self, record: Record, unclear: Unclear | None, now: datetime) -> None:
        if todos := todos_for_jot(self.context, record):
            commit_ruled(self.context, record, todos, now)
            return
        reason = f"{unclear.reason} Reword it, or set up a model." if unclear else _NO_MODEL
        self.ledger.requests.move(record.id, State.WAITING, now, awaits="setup", reason=reason)

    def _missing_attachment(self, record: Record, now: datetime) -> str | None:
        if record.round > 1 or now - record.received > ATTACHMENT_PATIENCE:
            return None
        embeds = (link.target for link in find_links(record.text) if link.embed)
        return next((target for target in embeds if not self._has_arrived(target)), None)

    def _has_arrived(self, target: str) -> bool:
        path = resolve(self.vault, target)
        return path is not None and self.vault.path(path).stat().st_size > 0


def _objection(record: Record) -> str | None:
    if len(record.text) > MAX_REQUEST_CHARACTERS:
        return f"It is over the limit of {MAX_REQUEST_CHARACTERS:,} characters. Attach it instead."
    if not record.text.strip() and not record.tainted:
        return "It held no words of yours."
    return None
