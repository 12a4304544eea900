"""Calls to outside tools."""

from typing import Any

from assistant.domain.effects import Chore


class CallOutside(Chore):
    """A call to a tool of an outside MCP server, which the owner must approve."""

    verbatim = ("server", "tool", "arguments")

    kind: str = "call_outside"
    server: str
    tool: str
    arguments: dict[str, Any]
