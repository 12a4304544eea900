"""One run of the program. It stays in the worker's process group, and so dies with the worker."""

import asyncio
import json
from asyncio.subprocess import PIPE
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from assistant.config.settings import Model
from assistant.domain.errors import AssistantError
from assistant.worker.claude import invocation
from assistant.worker.claude.events import UPDATE, Event, Report, quoted, read_event
from assistant.worker.claude.toolserver import LINE_BYTES, Call, ToolServer
from assistant.worker.models.question import Question
from assistant.worker.trouble import Trouble

_GRACE_SECONDS = 10
_INTERRUPT = {"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}}
_INSTALL = (
    "Install it with `npm install -g --prefix ~/.local @anthropic-ai/claude-code`, "
    "or give its path as command under [[models]]."
)


class Process:
    def __init__(self, model: Model, question: Question) -> None:
        self.report: Report | None = None
        self.has_begun = False
        """Whether it has announced itself, which it does before it calls a model."""
        self._model = model
        self._question = question
        self._events: asyncio.Queue[Event | Call | None] = asyncio.Queue()
        self._tools = ToolServer(question.tools, self._events.put_nowait)
        self._last_words = b""

    async def start(self, folder: Path, dollars: float, keys: Mapping[str, str]) -> None:
        try:
            environment = invocation.environment(self._model, keys, folder)
        except AssistantError as error:
            raise Trouble("key", str(error)) from None
        folder.mkdir(exist_ok=True)
        system = folder / "system.md"
        system.write_text(self._question.prompt.system, encoding="utf-8", errors="replace")
        arguments = invocation.arguments(self._model, dollars, system, await self._tools.start())
        try:
            self._child = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=PIPE,
                stdout=PIPE,
                stderr=asyncio.subprocess.STDOUT,
                cwd=folder,
                env=environment,
                limit=LINE_BYTES,
            )
        except OSError as error:
            self._tools.close()
            cause = f"Claude Code cannot be started ({arguments[0]}: {error.strerror})."
            raise Trouble("key", f"{cause} {_INSTALL}") from None
        self._reading = asyncio.create_task(self._read())
        self._send(invocation.opening(self._question))

    async def next(self) -> Event | Call:
        """Raises Trouble if it ends without a report."""
        if event := await self._events.get():
            return event
        said = quoted(self._last_words.decode(errors="replace") or "it printed nothing")
        if not self.has_begun:
            raise Trouble("key", f"Claude Code does not start {said}. {UPDATE}")
        raise Trouble("rejected", f"Claude Code ended without a result {said}. {UPDATE}")

    async def stop(self) -> None:
        """It is asked first, because only then does it report what it has cost."""
        assert self._child.stdin
        if not self._reading.done():
            self._send(_INTERRUPT)
        self._child.stdin.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(_GRACE_SECONDS):
                await self._reading
                self._tools.close()
                await self._child.wait()  # It may be saving a renewed login.
        self._tools.close()
        with suppress(ProcessLookupError):
            self._child.kill()

    def _send(self, message: object) -> None:
        assert self._child.stdin
        self._child.stdin.write(json.dumps(message).encode() + b"\n")

    async def _read(self) -> None:
        assert self._child.stdout
        with suppress(ValueError):  # A line without end.
            async for line in self._child.stdout:
                if not (event := read_event(line)):
                    self._last_words = line.strip() or self._last_words
                    continue
                self.has_begun = True
                self._events.put_nowait(event)
                if isinstance(event, Report):
                    self.report = event
                    return
        self._events.put_nowait(None)
