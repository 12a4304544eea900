"""Loading and writing skills."""

from assistant.worker.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
