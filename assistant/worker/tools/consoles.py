"""Tools for consoles."""

from assistant.worker.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
