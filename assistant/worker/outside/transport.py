"""MCP over a child's pipes.

The library's own transport gives the server a process group of its own, where it would outlive a
killed worker.
"""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Any

import anyio
from anyio.abc import ByteReceiveStream, ByteSendStream, ObjectReceiveStream, ObjectSendStream
from anyio.streams.buffered import BufferedByteReceiveStream
from mcp.shared.message import SessionMessage
from mcp.types import jsonrpc_message_adapter

_MESSAGE_BYTES = 10_000_000
_GRACE_SECONDS = 2
_CLOSED = (anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError, OSError)


@asynccontextmanager
async def pipes(
    command: Sequence[str], environment: Mapping[str, str], folder: Path, errors: IO[bytes]
) -> AsyncIterator[tuple[Any, Any]]:
    process = await anyio.open_process(command, env=environment, cwd=folder, stderr=errors)
    assert process.stdin and process.stdout
    arrived, incoming = anyio.create_memory_object_stream[SessionMessage]()
    outgoing, leaving = anyio.create_memory_object_stream[SessionMessage]()
    try:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_read, process.stdout, arrived)
            tasks.start_soon(_write, leaving, process.stdin)
            yield incoming, outgoing
            tasks.cancel_scope.cancel()
    finally:
        # Closes its input, waits, and kills it when the time is up.
        with anyio.move_on_after(_GRACE_SECONDS, shield=True):
            await process.aclose()


async def _read(pipe: ByteReceiveStream, messages: ObjectSendStream[SessionMessage]) -> None:
    lines = BufferedByteReceiveStream(pipe)
    async with messages:
        with suppress(*_CLOSED, anyio.DelimiterNotFound):
            while True:
                line = await lines.receive_until(b"\n", _MESSAGE_BYTES)
                with suppress(ValueError):  # Many servers print a banner.
                    await messages.send(SessionMessage(jsonrpc_message_adapter.validate_json(line)))


async def _write(messages: ObjectReceiveStream[SessionMessage], pipe: ByteSendStream) -> None:
    async with messages:
        async for each in messages:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            with suppress(*_CLOSED):  # The reader sees the same end, and reports it.
                await pipe.send(f"{line}\n".encode())
