"""Reviewing how the assistant works. The steps are in `worker.review.hearing`."""

from dataclasses import replace

from assistant.domain.background import BACKGROUND
from assistant.domain.errors import AssistantError
from assistant.domain.outcome import Outcome, Setback
from assistant.improve.review.ordering import Review
from assistant.worker.folder import RunFolder
from assistant.worker.review.case import Case, open_case
from assistant.worker.review.hearing import Hearing
from assistant.worker.review.panel import Halted
from assistant.worker.run import Run


async def do(run: Run, review: Review, folder: RunFolder) -> Outcome | Setback:
    _require_means(run)
    case = folder.kept("case.json", Case, lambda: open_case(run, review))
    if not case.dossier:
        return _told(run, "No model has worked on a request lately, so there is nothing to review.")
    try:
        outcome = await Hearing(run, folder, case).hold()
    except Halted as halted:
        return halted.ending
    if not (outcome.effects or outcome.failure):
        outcome = replace(_told(run, "The review found nothing to change."), model=outcome.model)
    return replace(outcome, tainted=run.progress.tainted)


def _require_means(run: Run) -> None:
    retry = f"“retry {run.record.id}”"
    if run.settings.review and run.settings.review.mode == "off":
        raise AssistantError(
            "Reviews are off.", fix=f"Change review.mode in config.toml, then {retry}."
        )
    if not run.settings.main_models:
        raise AssistantError("A review needs a model.", fix=f"Run `assistant setup`, then {retry}.")


def _told(run: Run, text: str) -> Outcome:
    """Only someone who asked hears that nothing came of it."""
    return Outcome(text="" if run.record.channel in BACKGROUND else text)
