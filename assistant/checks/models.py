"""One tiny call to each model. Unlike a listing, it also proves that the account has credit.

The budget does not count it.
"""

import asyncio
import shutil
from collections.abc import Iterator

from assistant.checks.finding import Finding, failure, fine, warning
from assistant.config.secrets import Secrets
from assistant.config.settings import Model
from assistant.context import Context
from assistant.domain.errors import AssistantError

# For the troubles whose own words name no next step, because a worker would wait or give up.
_FIXES = {
    "model": "Check the network and that the server runs, or try again later.",
    "rejected": "The address often ends in /v1, and the name must be the server's own.",
}


def each_model(context: Context) -> Iterator[Finding]:
    if not context.settings.models:
        yield warning("None is set up, so questions will wait.", fix="Run `assistant setup model`.")
    for model in context.settings.models:
        yield _program(model) if model.provider == "claude-code" else _server(model, context)


def _server(model: Model, context: Context) -> Finding:
    try:
        try_model(model, context.secrets)
    except AssistantError as error:
        return failure(error)
    return fine(f"{model.name} answers.")


def _program(model: Model) -> Finding:
    program = model.command[0]
    if not shutil.which(program):
        return failure(f"{program} is not found. Install it, or give its full path in `command`.")
    return warning(f"{program} is there, but was not called.", fix="Run it to see to its login.")


def try_model(model: Model, secrets: Secrets) -> None:
    """Calls it as a worker would. The libraries for that take seconds to load."""
    from assistant.worker.models.api import probe
    from assistant.worker.trouble import Trouble

    try:
        asyncio.run(probe(model, secrets.for_worker()))
    except Trouble as trouble:
        raise AssistantError(trouble.reason, fix=_FIXES.get(trouble.cause, "")) from None
