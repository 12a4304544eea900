"""One run of Claude Code: how it is started, what it prints, and the server for our tools.

It stays in the worker's process group, and so dies with the worker.
"""

import asyncio
import base64
import json
import shutil
import sys
import tempfile
from asyncio.subprocess import PIPE
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, TypeAdapter
from pydantic_ai.messages import ModelMessage, ModelResponse, UserPromptPart

from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.settings import Model, api_key, key_advice, provider_at
from assistant.base.subprocesses import child_environment
from assistant.base.text import shorten
from assistant.documents import Picture
from assistant.worker.attachments import fenced
from assistant.worker.budget import MAX_STEPS
from assistant.worker.errors import QUOTED_CHARACTERS, CallFailed, is_transient
from assistant.worker.models.api import Question, text_of
from assistant.worker.tool import Tool

_SERVER_NAME = "assistant"
_LINE_BYTES = 64_000_000
# Without these, Claude Code puts tools behind its own search and long results into files.
_HINTS = {"anthropic/alwaysLoad": True, "anthropic/maxResultSizeChars": 500_000}
# The flag --bare is not used, because it would skip the owner's login too.
_FLAGS = (
    *("-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    *("--restricted", "--strict-mcp-config", "--disable-slash-commands", "--no-chrome"),
    *("--settings", '{"disableAllHooks":true}', "--no-session-persistence"),
    *("--tools", "", "--allowedTools", f"mcp__{_SERVER_NAME}", "--permission-mode", "dontAsk"),
)
_SWITCHES = {
    # Otherwise "@/some/path" in a forwarded mail puts that file into the prompt.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "ENABLE_CLAUDEAI_MCP_SERVERS": "false",
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "200000",
    # The fallback order and the daemon's backoff do the retrying.
    "CLAUDE_CODE_MAX_RETRIES": "1",
}
_GO_ON = "These steps are done. Go on from there."
_OFFLINE_WORDS = ("connect", "timed out", "overloaded", "limit")
_LOGIN_WORDS = ("/login", "not logged in", "authenticat", "credit balance")
_UPDATE = "Try `claude update`."
_GRACE_SECONDS, _DYING_SECONDS = 10, 2
_INTERRUPT = {"type": "control_request", "request_id": "stop", "request": {"subtype": "interrupt"}}
_INSTALL = (
    "Install it with `npm install -g --prefix ~/.local @anthropic-ai/claude-code`, "
    "or give its path as command under [[models]]."
)


@frozen
class ToolCall:
    name: str
    arguments: Any
    _reply: Callable[..., None]

    def answer(self, text: str, pictures: Sequence[Picture], *, failed: bool) -> None:
        images = [{"type": "image", "mimeType": p.media_type, "data": _base64(p)} for p in pictures]
        content = [{"type": "text", "text": text}, *images]
        self._reply(result={"content": content, "isError": failed})


class InitEvent(BaseModel):
    type: Literal["system"]
    subtype: Literal["init"]
    mcp_servers: list[dict[str, Any]] = []

    def failure(self) -> CallFailed | None:
        """Without our tools it would answer all the same, and nothing would get done."""
        statuses = [(server.get("name"), server.get("status")) for server in self.mcp_servers]
        reason = f"Claude Code could not connect to the assistant's tools. {_UPDATE}"
        return None if (_SERVER_NAME, "connected") in statuses else CallFailed("key", reason)


class _Message(BaseModel):
    content: list[dict[str, Any]]


class TextEvent(BaseModel):
    type: Literal["assistant"]
    message: _Message

    @property
    def texts(self) -> list[str]:
        return [str(b.get("text", "")) for b in self.message.content if b.get("type") == "text"]


class _Usage(BaseModel):
    input_tokens: int = 0
    cache_creation_input_tokens: int = 0
    cache_read_input_tokens: int = 0
    output_tokens: int = 0

    @property
    def all_input(self) -> int:
        return self.input_tokens + self.cache_creation_input_tokens + self.cache_read_input_tokens


class ResultEvent(BaseModel):
    """Its last event. It tells of failures that the exit status does not show."""

    type: Literal["result"]
    subtype: str
    is_error: bool
    total_cost_usd: NonNegativeFloat
    usage: _Usage = _Usage()
    result: str = ""
    errors: list[str] = []
    stop_reason: str | None = None
    api_error_status: int | None = None
    permission_denials: list[dict[str, Any]] = []

    @property
    def is_out_of_money(self) -> bool:
        return self.subtype == "error_max_budget_usd"

    def failure(self, model: Model) -> CallFailed | None:
        if denied := {str(denial.get("tool_name")) for denial in self.permission_denials}:
            reason = f"Claude Code denied {', '.join(sorted(denied))}. Check its managed settings."
            return CallFailed("rejected", reason)
        if self.subtype == "error_max_turns":
            reason = "Claude Code took too many steps. Ask for a smaller part."
            return CallFailed("rejected", reason)
        if self.subtype == "success" and not self.is_error:
            return None
        return self._explain(model, self.result or " ".join(self.errors) or self.subtype)

    def _explain(self, model: Model, words: str) -> CallFailed:
        status, said = self.api_error_status, _quoted(words)
        if status in (401, 403) or any(word in words.lower() for word in _LOGIN_WORDS):
            if not _uses_login(model):
                return CallFailed("key", f"Claude Code was refused {said}. {key_advice(model)}")
            fix = "Run `claude auth login` as the user that the assistant runs as."
            return CallFailed("key", f"Claude Code's login does not work {said}. {fix}")
        if status == 404:
            fix = "Check name under [[models]] in config.toml."
            return CallFailed("key", f"Claude Code does not know the model {said}. {fix}")
        if is_transient(status) if status else any(w in words.lower() for w in _OFFLINE_WORDS):
            return CallFailed("model", f"Claude Code's model is not available {said}.")
        return CallFailed("rejected", f"Claude Code failed {said}.")


Event = InitEvent | TextEvent | ResultEvent
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="type")])


class Process:
    def __init__(self, model: Model, question: Question) -> None:
        self.report: ResultEvent | None = None
        self.has_begun = False
        """Whether it has announced itself, which it does before it calls a model."""
        self._model = model
        self._question = question
        self._events: asyncio.Queue[Event | ToolCall | None] = asyncio.Queue()
        self._tools = _ToolServer(question.tools, self._events.put_nowait)
        self._last_words = b""

    async def start(self, folder: Path, dollars: float, keys: Mapping[str, str]) -> None:
        try:
            variables = _environment(self._model, keys, folder)
        except AssistantError as error:
            raise CallFailed("key", str(error)) from None
        folder.mkdir(exist_ok=True)
        system = folder / "system.md"
        system.write_text(self._question.prompt.system, encoding="utf-8", errors="replace")
        command = _command_line(self._model, dollars, system, await self._tools.start())
        try:
            self._child = await asyncio.create_subprocess_exec(
                *command,
                stdin=PIPE,
                stdout=PIPE,
                stderr=asyncio.subprocess.STDOUT,
                cwd=folder,
                env=variables,
                limit=_LINE_BYTES,
            )
        except OSError as error:
            self._tools.close()
            cause = f"Claude Code cannot be started ({command[0]}: {error.strerror})."
            raise CallFailed("key", f"{cause} {_INSTALL}") from None
        self._reading = asyncio.create_task(self._read())
        self._send(_first_message(self._question))

    async def next(self) -> Event | ToolCall:
        """Raises CallFailed if it ends without a report."""
        if event := await self._events.get():
            return event
        said = _quoted(self._last_words.decode(errors="replace") or "it printed nothing")
        if not self.has_begun:
            raise CallFailed("key", f"Claude Code does not start {said}. {_UPDATE}")
        raise CallFailed("rejected", f"Claude Code ended without a result {said}. {_UPDATE}")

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
        with suppress(ProcessLookupError, TimeoutError):
            self._child.kill()
            # Its pipes close only while the loop runs. A child of its own may keep them open.
            await asyncio.wait_for(self._child.wait(), _DYING_SECONDS)

    def _send(self, message: object) -> None:
        assert self._child.stdin
        self._child.stdin.write(json.dumps(message).encode() + b"\n")

    async def _read(self) -> None:
        assert self._child.stdout
        with suppress(ValueError):  # A line was longer than the limit.
            async for line in self._child.stdout:
                try:
                    event = _EVENT.validate_json(line)
                except ValueError:  # It is plain text, or an event that does not concern us.
                    self._last_words = line.strip() or self._last_words
                    continue
                self.has_begun = True
                self._events.put_nowait(event)
                if isinstance(event, ResultEvent):
                    self.report = event
                    return
        self._events.put_nowait(None)


class _ToolServer:
    """The four MCP methods that Claude Code needs, so that it works without the `mcp` extra.

    It runs no tool. Each call goes to `on_call`, and waits until someone answers it.
    """

    def __init__(self, tools: Sequence[Tool], on_call: Callable[[ToolCall], None]) -> None:
        self._tools = [
            {"name": t.name, "description": t.description, "inputSchema": t.schema, "_meta": _HINTS}
            for t in tools
        ]
        self._on_call = on_call
        self._clients: list[asyncio.StreamWriter] = []

    async def start(self) -> dict[str, Any]:
        """Returns Claude Code's configuration for it."""
        # Only its user can enter this folder. A path in the run folder may be too long to bind.
        self._folder = Path(tempfile.mkdtemp(prefix="assistant-"))
        address = str(self._folder / "tools")
        self._server = await asyncio.start_unix_server(self._serve, address, limit=_LINE_BYTES)
        relay = ["-I", "-S", str(Path(__file__).with_name("claude_relay.py")), address]
        return {"mcpServers": {_SERVER_NAME: {"command": sys.executable, "args": relay}}}

    def close(self) -> None:
        self._server.close()
        for client in self._clients:
            client.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._clients.append(writer)
        with suppress(ConnectionError, ValueError, asyncio.CancelledError):
            async for line in reader:
                message = json.loads(line)
                if "id" in message and "method" in message:
                    reply = partial(_send, writer, message["id"])
                    self._handle(message["method"], message.get("params") or {}, reply)
        writer.close()

    def _handle(self, method: str, params: dict[str, Any], reply: Callable[..., None]) -> None:
        if method == "tools/call":
            self._on_call(ToolCall(str(params.get("name")), params.get("arguments") or {}, reply))
        elif method == "tools/list":
            reply(result={"tools": self._tools})
        elif method == "initialize":
            about = {
                "capabilities": {"tools": {}},
                "serverInfo": {"name": _SERVER_NAME, "version": "1"},
            }
            reply(result={"protocolVersion": "2025-06-18", **about})
        elif method == "ping":
            reply(result={})
        else:
            reply(error={"code": -32601, "message": "Method not found"})


def _send(writer: asyncio.StreamWriter, id: object, **body: object) -> None:
    writer.write(json.dumps({"jsonrpc": "2.0", "id": id, **body}).encode() + b"\n")


def _command_line(model: Model, dollars: float, system: Path, servers: dict[str, Any]) -> list[str]:
    """The prompt is not in it, because every user of the machine can read arguments."""
    return [
        *(*model.command, *_FLAGS, "--model", model.name),
        *("--system-prompt-file", str(system), "--mcp-config", json.dumps(servers)),
        *("--max-turns", str(MAX_STEPS), "--max-budget-usd", f"{dollars:.4f}"),
    ]


def _uses_login(model: Model) -> bool:
    return not model.key and provider_at(model) == "anthropic"


def _environment(model: Model, keys: Mapping[str, str], folder: Path) -> dict[str, str]:
    own = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(model.max_tokens)}
    if model.base_url:
        own["ANTHROPIC_BASE_URL"] = model.base_url
    if not _uses_login(model):
        # It would send the owner's login to any server, so it must find none. It insists on a key.
        own["CLAUDE_CONFIG_DIR"] = str(folder / "no-login")
        own["ANTHROPIC_AUTH_TOKEN"] = api_key(model, keys.get) or "none"
    return child_environment() | _SWITCHES | own


def _first_message(question: Question) -> dict[str, Any]:
    """It cannot be given a conversation, so earlier steps are retold."""
    texts = [question.prompt.user]
    if question.history:
        steps = "\n\n".join(map(_retold, question.history))
        texts += [fenced("Your steps so far", steps), _GO_ON]
        # What we have said since is an order, and so must not stand only in the fence.
        parts = (part for message in question.history for part in message.parts)
        texts += [str(part.content) for part in parts if isinstance(part, UserPromptPart)]
    pictures = (_picture(each.picture) for each in question.pictures)
    content = [*pictures, {"type": "text", "text": "\n\n".join(texts)}]
    return {"type": "user", "message": {"role": "user", "content": content}}


def _retold(message: ModelMessage) -> str:
    speaker = "You" if isinstance(message, ModelResponse) else "Result"
    return f"{speaker}: {text_of(message).strip()}"


def _picture(picture: Picture) -> dict[str, Any]:
    source = {"type": "base64", "media_type": picture.media_type, "data": _base64(picture)}
    return {"type": "image", "source": source}


def _base64(picture: Picture) -> str:
    return base64.b64encode(picture.data).decode()


def _quoted(words: str) -> str:
    return f"({shorten(words, QUOTED_CHARACTERS).rstrip('.')})"
