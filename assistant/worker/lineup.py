"""The fallback order across runtimes: our own calls to a model's API, and Claude Code."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pydantic_ai.messages import ModelMessage

from assistant.config.settings import Model
from assistant.worker.claude.runtime import ClaudeCode
from assistant.worker.context.prompt import Prompt
from assistant.worker.folder import RunFolder
from assistant.worker.models.chain import ModelChain, Reply
from assistant.worker.models.trouble import Trouble, most_hopeful
from assistant.worker.money.purse import Purse
from assistant.worker.run import Run
from assistant.worker.tools.tool import Tool


class Lineup:
    """The models of the role "main". One that fails goes to the back, as in a `ModelChain`."""

    def __init__(self, run: Run, folder: RunFolder) -> None:
        self._runtimes = list(_runtimes(run, folder)) or [_chain(run, ())]

    async def ask(
        self, prompt: Prompt, history: Sequence[ModelMessage], tools: Sequence[Tool]
    ) -> Reply:
        troubles = []
        for runtime in tuple(self._runtimes):
            try:
                return await runtime.ask(prompt, history, tools)
            except Trouble as trouble:
                troubles.append(trouble)
                if trouble.cause in ("budget", "request cap"):
                    break
                self._runtimes.append(self._runtimes.pop(0))
        raise most_hopeful(troubles)

    async def close(self) -> None:
        for runtime in self._runtimes:
            await runtime.close()


def _runtimes(run: Run, folder: RunFolder) -> Iterator[ModelChain | ClaudeCode]:
    main = [model for model in run.settings.models if "main" in model.roles]
    for is_program, models in groupby(main, lambda model: model.provider == "claude-code"):
        if is_program:
            yield from (ClaudeCode(run, folder, model) for model in models)
        else:
            yield _chain(run, tuple(models))


def _chain(run: Run, models: Sequence[Model]) -> ModelChain:
    return ModelChain(models, "main", run.keys, Purse(run))
