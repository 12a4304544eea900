"""The first look at a request: a rule answers it, or it needs a worker, or it must wait."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

from assistant.base.text import show_time
from assistant.core.feature import features, is_background, prompt_channels
from assistant.core.gate import commit, commit_ruled
from assistant.core.hooks import Preparation, hooks
from assistant.core.results import AskOwner
from assistant.core.service import Service, Stage
from assistant.core.taps import TAPPED
from assistant.dates.values import Locale
from assistant.dates.writing import day_chosen
from assistant.domain.effect import BackgroundJob, Effect
from assistant.domain.message import Message
from assistant.domain.outcome import Outcome
from assistant.domain.request import MAX_REQUEST_CHARACTERS, State
from assistant.ledger.requests import Record
from assistant.phrases.phrasebook import Phrasebook
from assistant.phrases.rules import Ruling, Unclear, follow_up
from assistant.vault.links import find_links, resolve_link

# A phone uploads a photo only while Obsidian is open, which may next be tomorrow.
ATTACHMENT_PATIENCE = timedelta(hours=24)
_ATTACHMENT_POLL_SECONDS = 5
# The rest of a flood comes in the next turns, so that none of them is long.
_AT_A_TIME = 500

_NO_MODEL = "It needs a model, and none is set up. Run `assistant setup`."


class Triage(Service):
    name = "Rules"
    stage = Stage.DELIVER

    def tick(self, now: datetime) -> float | None:
        requests = self.ledger.requests
        incomplete = requests.awaiting("attachment")
        for record in incomplete:
            if not self._missing_attachment(record, now):
                requests.move(record.id, State.QUEUED, now)
        if requests.queued(None, limit=1):
            with self.ledger.transaction():
                for record in requests.queued(None, limit=_AT_A_TIME):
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
        """A rule's effects go straight to the gate. What awaits "worker" is the dispatcher's."""
        if failure := _unusable(record):
            commit(self.context, record, Outcome(failure=failure), now)
            return
        if record.job and not record.job.is_preparation:
            self.ledger.requests.move(record.id, State.QUEUED, now, awaits="worker")
            return
        locale = self._locale(record)
        wanted = (each.preparation(self.context, record, locale) for each in hooks())
        preparation = next(filter(None, wanted), None)
        ruled = None if preparation and preparation.gives_words else self._rule(record, locale)
        if ruled is None and (answered := self._with_day_answered(record, locale)):
            self._answer_question(record, now)
            ruled = answered
        if isinstance(ruled, tuple):  # Rules gave effects.
            self._follow_rule(record, ruled, now)
        elif ruled and ruled.days:  # A rule must ask which day is meant.
            names = (show_time(day, locale.now.date()) for day in ruled.days)
            choices = tuple(name for name in names if day_chosen(name, ruled.days, locale))
            question = AskOwner(question=ruled.reason, choices=choices)
            commit_ruled(self.context, record, (question,), now)
        elif preparation:
            self._prepare(record, preparation, now)
        elif not self.settings.main_models:
            self._do_without_model(record, ruled, now)
        elif not self._waits_for_attachment(record, now):
            self.ledger.requests.move(record.id, State.QUEUED, now, awaits="worker")
            self._answer_question(record, now)

    def _rule(self, record: Record, locale: Locale) -> Ruling:
        if record.channel in prompt_channels():
            return None
        if tapped := self.ledger.state.get(TAPPED[record.id]):
            return (tapped.effect,) if tapped.ignored else capture(tapped.words, locale)
        readers = filter(None, (each.reader(self.context, record) for each in hooks()))
        return next(readers, capture)(record.text, locale)

    def _locale(self, record: Record) -> Locale:
        locale = Locale.of(self.settings, record.written, record.or_written)
        return replace(locale, up_late=False) if is_background(record) else locale

    def _with_day_answered(self, answer: Record, locale: Locale) -> tuple[Effect, ...] | None:
        """The effects of a request about which a rule asked "which day?", if this is the answer."""
        _, words = follow_up(answer.text) or ("", answer.text)
        for asker in self.ledger.requests.thread_before(answer):
            then = self._locale(asker)
            question = self._rule(asker, then) if asker.awaits == "answer" else None
            days = question.days if isinstance(question, Unclear) else None
            if days and (day := day_chosen(words, days, locale)) and day in days:
                ruled = self._rule(asker, replace(then, **days[day]))
                return ruled if isinstance(ruled, tuple) else None
        return None

    def _prepare(self, record: Record, preparation: Preparation, now: datetime) -> None:
        if preparation.lacks:
            self._wait_for_setup(record, *preparation.lacks, now)
        elif not self._waits_for_attachment(record, now):
            self._start_job(record, preparation.job, now)

    def _wait_for_setup(self, record: Record, lack: str, reason: str, now: datetime) -> None:
        """Only the owner can end this wait, so like a question it is put to them, once."""
        self.ledger.requests.move(record.id, State.WAITING, now, awaits="setup", reason=reason)
        if record.reply_to is not None:
            notice = Message(
                key=f"{record.id}-{lack}",
                channel=record.channel,
                reply_to=record.reply_to,
                request=record.id,
                text=f"Your request waits. {reason}",
            )
            self.ledger.messages.add(notice, now)

    def _follow_rule(self, record: Record, effects: tuple[Effect, ...], now: datetime) -> None:
        objections = (each.objection(self.context, record, effects) for each in hooks())
        if failure := next(filter(None, objections), ""):
            commit(self.context, record, Outcome(failure=failure), now)
        elif len(effects) == 1 and isinstance(effects[0], BackgroundJob):
            self._start_job(record, effects[0], now)
        else:
            commit_ruled(self.context, record, effects, now)

    def _start_job(self, record: Record, job: BackgroundJob, now: datetime) -> None:
        self.ledger.requests.assign(record.id, job)
        self.ledger.requests.move(record.id, State.QUEUED, now, awaits="worker")

    def _answer_question(self, record: Record, now: datetime) -> None:
        """A follow-up that no rule took is the answer to its thread's open question."""
        for asker in self.ledger.requests.thread_before(record):
            if asker.awaits == "answer":
                reason = f"Answered; it continues as {record.id}."
                self.ledger.requests.move(
                    asker.id, State.WAITING, now, awaits="follow-up", reason=reason
                )
            elif asker.is_open and asker.is_past_answer:
                # Its job goes on, and must not end in asking again.
                for row in self.ledger.effects.of_round(asker.id, asker.round):
                    if row.effect.is_question and row.receipt:
                        self.ledger.effects.settle(row, "dropped", row.receipt)

    def _do_without_model(self, record: Record, unclear: Unclear | None, now: datetime) -> None:
        for each in hooks():
            if effects := each.without_model(self.context, record):
                commit_ruled(self.context, record, effects, now)
                return
        reason = f"{unclear.reason} Reword it, or set up a model." if unclear else _NO_MODEL
        self._wait_for_setup(record, "no-model", reason, now)

    def _waits_for_attachment(self, record: Record, now: datetime) -> bool:
        if missing := self._missing_attachment(record, now):
            reason = f"“{missing}” has not synced yet. “retry {record.id}” goes on without it."
            self.ledger.requests.move(
                record.id, State.WAITING, now, awaits="attachment", reason=reason
            )
        return missing is not None

    def _missing_attachment(self, record: Record, now: datetime) -> str | None:
        if record.round > 1 or now - record.received > ATTACHMENT_PATIENCE:
            return None
        embeds = (link.target for link in find_links(record.text) if link.embed)
        return next((target for target in embeds if not self._has_arrived(target)), None)

    def _has_arrived(self, target: str) -> bool:
        path = resolve_link(self.vault, target)
        return path is not None and self.vault.path(path).stat().st_size > 0


def _unusable(record: Record) -> str | None:
    if len(record.text) > MAX_REQUEST_CHARACTERS:
        limit = f"It is over the limit of {MAX_REQUEST_CHARACTERS:,} characters."
        return f"{limit} Put the long part into a note that you link, or a file that you attach."
    if not record.text.strip() and not record.tainted:
        return "It held no words of yours. Write what you want, and send it again."
    return None


def capture(words: str, locale: Locale) -> Ruling:
    """Reads the words with the features' phrases, which answer only if they know every line."""
    return _phrasebook().read(words, locale)


def heads_list(line: str) -> bool:
    """Whether a list right below this line is part of its request, as below "todos:"."""
    return _phrasebook().heading(line) is not None


@cache
def _phrasebook() -> Phrasebook:
    return Phrasebook(phrase for feature in features() for phrase in feature.phrases)
