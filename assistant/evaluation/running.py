"""Putting the cases to one model, one after the other."""

import time
from collections.abc import Iterator, Sequence

from assistant.config.settings import Model, Settings
from assistant.context import Context
from assistant.domain.errors import AssistantError, UsageError
from assistant.domain.outcome import Outcome
from assistant.evaluation.cases import Case
from assistant.evaluation.paying import paying
from assistant.evaluation.report import Verdict
from assistant.evaluation.scoring import mistakes
from assistant.evaluation.scratch import Scratch, open_scratch

_PAUSES = (1, 4)
_LONGEST_PAUSE = 60


def choose_model(settings: Settings, wanted: str | None) -> Model:
    """By name, or by its place in the settings. Unasked, the one that requests go to."""
    models = settings.models
    if not models:
        raise UsageError("No model is set up.", fix="Run `assistant setup model`.")
    if wanted is None:
        return (settings.main_models or models)[0]
    for number, model in enumerate(models, 1):
        if wanted in (model.name, str(number)):
            return model
    listed = ", ".join(f"{number} ({model.name})" for number, model in enumerate(models, 1))
    raise UsageError(
        f"config.toml has no model “{wanted}”.", fix=f"Add it under [[models]], or take {listed}."
    )


def evaluate(owner: Context, model: Model, cases: Sequence[Case]) -> Iterator[Verdict]:
    """Raises when the model is out of reach or money is out. Neither counts against it."""
    with open_scratch(owner, model) as scratch:
        for case in cases:
            began = time.monotonic()
            outcome = _outcome(owner, model, scratch, case)
            found = mistakes(case, outcome, scratch.tools_called(case))
            yield Verdict(
                case=case,
                mistakes=tuple(map(owner.secrets.redact, found)),
                charges=tuple(scratch.charges(case)),
                seconds=time.monotonic() - began,
            )


def _outcome(
    owner: Context, model: Model, scratch: Scratch, case: Case, pauses: Sequence[float] = _PAUSES
) -> Outcome:
    with paying(owner, model.name, lambda: scratch.charges(case)) as budget:
        ending = scratch.work_on(case, budget)
    if isinstance(ending, Outcome):
        return ending
    if ending.cause == "budget":
        raise AssistantError(
            "The cap for the day or the month leaves no room for more.",
            fix="`assistant cost` shows both. Raise them under [budget], or try again later.",
        )
    if ending.cause == "key" or not pauses:
        fix = "" if ending.cause == "key" else "Try again once `assistant doctor` reaches it."
        raise AssistantError(owner.secrets.redact(ending.reason), fix=fix)
    time.sleep(min(ending.retry_after or pauses[0], _LONGEST_PAUSE))
    return _outcome(owner, model, scratch, case, pauses[1:])
