"""The four MCP methods that Claude Code needs, so that it works without the `mcp` extra."""

import asyncio
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from assistant.worker.tool import Tool

NAME = "assistant"
LINE_BYTES = 64_000_000
# Without these, Claude Code puts tools behind its own search and long results into files.
_HINTS = {"anthropic/alwaysLoad": True, "anthropic/maxResultSizeChars": 500_000}


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Any
    _reply: Callable[..., None]

    def answer(self, text: str, *, failed: bool) -> None:
        self._reply(result={"content": [{"type": "text", "text": text}], "isError": failed})


class ToolServer:
    """Runs no tool. Each call goes to `on_call`, and waits until someone answers it."""

    def __init__(self, tools: Sequence[Tool], on_call: Callable[[Call], None]) -> None:
        self._tools = tools
        self._on_call = on_call
        self._clients: list[asyncio.StreamWriter] = []

    async def start(self) -> dict[str, Any]:
        """Returns Claude Code's configuration for it."""
        # Only its user can enter this folder. A path in the run folder may be too long to bind.
        self._folder = Path(tempfile.mkdtemp(prefix="assistant-"))
        address = str(self._folder / "tools")
        self._server = await asyncio.start_unix_server(self._serve, address, limit=LINE_BYTES)
        relay = ["-I", "-S", str(Path(__file__).with_name("relay.py")), address]
        return {"mcpServers": {NAME: {"command": sys.executable, "args": relay}}}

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
            self._on_call(Call(str(params.get("name")), params.get("arguments") or {}, reply))
        elif method == "tools/list":
            reply(result={"tools": [_listed(tool) for tool in self._tools]})
        elif method == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": NAME, "version": "1"}}
            reply(result={"protocolVersion": "2025-06-18", **about})
        elif method == "ping":
            reply(result={})
        else:
            reply(error={"code": -32601, "message": "Method not found"})


def _listed(tool: Tool) -> dict[str, Any]:
    named = {"name": tool.name, "description": tool.description}
    return named | {"inputSchema": tool.schema, "_meta": _HINTS}


def _send(writer: asyncio.StreamWriter, id: object, **body: object) -> None:
    writer.write(json.dumps({"jsonrpc": "2.0", "id": id, **body}).encode() + b"\n")
