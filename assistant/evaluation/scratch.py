"""A home and a vault that are not the owner's, in which real workers do the cases.

Nothing is delivered, so every case finds the same vault, and no mail or ping can result.
Research is refused on this channel: a score must not depend on today's web.
"""

import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory

from assistant.config.home import Home
from assistant.config.settings import Budget, Model, Settings
from assistant.context import Context
from assistant.dispatch.processes import Nursery
from assistant.domain.codec import to_plain
from assistant.domain.errors import AssistantError
from assistant.domain.job import RESULT_FILE, STDERR_FILE, TOOL_CALLS_FILE, Job, read_result
from assistant.domain.outcome import Outcome, Setback
from assistant.domain.request import Matter, Request
from assistant.evaluation.cases import NOW, ZONE, Case
from assistant.ledger.spend import EVALUATION, Charge, day_of
from assistant.schedule.event_index import EventIndex
from assistant.templates import skill_templates
from assistant.vault.skills import skill_path


class Scratch:
    def __init__(self, context: Context, nursery: Nursery, owner: Context) -> None:
        self._context, self._nursery, self._owner = context, nursery, owner
        self._now = NOW.replace(tzinfo=context.settings.zone)

    def work_on(self, case: Case, budget: Budget) -> Outcome | Setback:
        """After a setback, a second call goes on from the last saved step.

        The caps for the day count from now, whatever earlier cases have spent.
        """
        id, folder = self._request(case), self._folder(case)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / RESULT_FILE).unlink(missing_ok=True)
        spent = self._context.ledger.spend.of_period(*day_of(self._now)).spent
        budget = replace(
            budget,
            per_day=budget.per_day + spent.dollars,
            per_month=budget.per_month + spent.dollars,
            tokens_per_day=budget.tokens_per_day + int(spent.tokens),
        )
        job = Job(
            request=id,
            home=self._context.home.root,
            folder=folder,
            now=self._now,
            settings=to_plain(replace(self._context.settings, budget=budget)),
            keys=self._owner.secrets.for_worker(),
        )
        return self._run(job)

    def charges(self, case: Case) -> list[Charge]:
        return self._context.ledger.spend.charges(self._request(case))

    def tools_called(self, case: Case) -> set[str]:
        file = self._folder(case) / TOOL_CALLS_FILE
        lines = file.read_text("utf-8").splitlines() if file.exists() else []
        return {line.partition(" ")[0] for line in lines if " -> malformed: " not in line}

    def _run(self, job: Job) -> Outcome | Setback:
        ended, minutes = threading.Event(), self._owner.settings.worker_minutes
        worker = self._nursery.start(job, ended.set)
        try:
            if not ended.wait(minutes * 60):
                return Outcome(failure=f"It ran past worker_minutes, which is {minutes:g}.")
        finally:
            worker.stop()
        if ending := read_result(job.folder):
            return ending
        logs = (log for log in (self._nursery.stderr, job.folder / STDERR_FILE) if log.exists())
        last_words = "".join(log.read_text(errors="replace") for log in logs).strip()
        raise AssistantError(
            "A worker crashed.", fix=last_words.rpartition("\n")[2] or "It may be out of memory."
        )

    def _request(self, case: Case) -> str:
        matter = (Matter(name="Forwarded mail", text=case.forwarded),) if case.forwarded else ()
        request = Request(
            channel=EVALUATION, key=case.id, text=case.words, written=self._now, matter=matter
        )
        return self._context.ledger.requests.add(request, self._now).id

    def _folder(self, case: Case) -> Path:
        return self._context.home.run_folder(self._request(case), 1)


@contextmanager
def open_scratch(owner: Context, model: Model) -> Iterator[Scratch]:
    """Of the owner's settings it has this one model, with no fallback."""
    with TemporaryDirectory(prefix="assistant-eval-", ignore_cleanup_errors=True) as folder:
        home = Home(Path(folder, "home"))
        home.runs.mkdir(parents=True)
        settings = Settings(
            vault=Path(folder, "Vault"),
            timezone=ZONE,
            date_order="DMY",
            models=(replace(model, roles=("main",)),),
        )
        with (
            closing(Context.open(home, NOW, settings)) as context,
            closing(Nursery([model.provider], home.runs / STDERR_FILE)) as nursery,
        ):
            _furnish(context)
            yield Scratch(context, nursery, owner)


def _furnish(context: Context) -> None:
    notes = str(resources.files(__package__).joinpath("vault"))
    shutil.copytree(notes, context.vault.root, copy_function=shutil.copyfile)
    for name, text in skill_templates().items():
        context.vault.write(skill_path(context.settings.paths.skills, name), text, expected=None)
    EventIndex(context).tend(context.clock.now())
