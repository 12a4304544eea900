"""Handing a brief to the researcher."""

from assistant.worker.tools.tool import Tool

TOOLS: tuple[Tool, ...] = ()
