"""Every tool. To add one, write a module here with a `TOOLS` tuple, and name it below."""

from importlib import import_module

from assistant.worker.tool import Tool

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

TOOLS: dict[str, Tool] = {
    tool.name: tool for name in _MODULES for tool in import_module(f"{__package__}.{name}").TOOLS
}
