"""Tools for newspaper."""

from assistant.worker.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
