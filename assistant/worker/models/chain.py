"""The fallback order."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from pydantic_ai.messages import ModelMessage

from assistant.worker.context.prompt import Prompt
from assistant.worker.models.question import Reply
from assistant.worker.tool import Tool
from assistant.worker.trouble import Trouble, most_hopeful


class Runtime(Protocol):
    """One entry of [[models]]: an `ApiModel` or `ClaudeCode`. `ask` raises Trouble."""

    async def ask(
        self, prompt: Prompt, history: Sequence[ModelMessage], tools: Sequence[Tool]
    ) -> Reply: ...

    async def close(self) -> None: ...


class ModelChain:
    def __init__(self, runtimes: Iterable[Runtime]) -> None:
        self._runtimes = list(runtimes)

    async def ask(
        self, prompt: Prompt, history: Sequence[ModelMessage], tools: Sequence[Tool]
    ) -> Reply:
        """Raises Trouble if no model replies, or if a cap is reached."""
        if not self._runtimes:
            raise Trouble("key", 'No model has the role "main". Add one to config.toml.')
        troubles = []
        for runtime in tuple(self._runtimes):
            try:
                return await runtime.ask(prompt, history, tools)
            except Trouble as trouble:
                troubles.append(trouble)
                if trouble.cause in ("budget", "request cap"):
                    break
                # To the back, or every later step would wait for it to fail again.
                self._runtimes.append(self._runtimes.pop(0))
        raise most_hopeful(troubles)

    async def close(self) -> None:
        for runtime in self._runtimes:
            await runtime.close()
