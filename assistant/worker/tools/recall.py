"""Searching the vault, and the memory."""

from assistant.worker.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
