"""Every tool. To add one, write a module here with a `TOOLS` tuple, and name it below."""

from importlib import import_module

from assistant.worker.tools.tool import Tool

# In the order in which the model sees them.
_MODULES = (
    "todos",
    "events",
    "notes",
    "recall",
    "memory",
    "research",
    "skills",
    "routines",
    "watches",
    "newspaper",
    "consoles",
    "owner",
    "shell",
    "outside",
)


def tools_in(*modules: str) -> dict[str, Tool]:
    found = (import_module(f"{__package__}.{module}").TOOLS for module in modules)
    return {tool.name: tool for tools in found for tool in tools}


TOOLS = tools_in(*_MODULES)
