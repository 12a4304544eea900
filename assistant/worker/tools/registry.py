"""Every tool, and the one gate that every call passes, whichever runtime makes it."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import ValidationError
from pydantic_core import from_json

from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.worker.outside import tools as outside
from assistant.worker.run import Run
from assistant.worker.shell import tools as shell
from assistant.worker.tools import (
    consoles,
    events,
    newspaper,
    notes,
    owner,
    recall,
    research,
    routines,
    skills,
    todos,
    watches,
)
from assistant.worker.tools.echoes import without_echoes
from assistant.worker.tools.tool import Refusal, Tool

_LOGGED_CHARACTERS = 200


async def load_tools(run: Run, group: str) -> str:
    """Get a group of further tools."""
    groups = _groups(run.settings)
    if group not in groups:
        raise Refusal(f"The groups are: {', '.join(groups)}.")
    if group.startswith(outside.PREFIX):
        listing = await outside.list_tools(run, group)
        _load(run, outside.GROUP)
        return listing
    _load(run, group)
    return f"You now have: {groups[group]}."


_MODULES = (
    todos,
    events,
    notes,
    recall,
    research,
    skills,
    routines,
    watches,
    newspaper,
    consoles,
    owner,
    shell,
    outside,
)
TOOLS = {tool.name: tool for module in _MODULES for tool in module.TOOLS}
_LOAD_TOOLS = TOOLS["load_tools"] = Tool(load_tools)


@dataclass(frozen=True)
class ToolResult:
    verdict: Literal["ok", "refused", "malformed"]
    text: str


def available_tools(run: Run) -> list[Tool]:
    """All that the settings allow, loaded or not."""
    groups = " ".join(f"{group}: {about}." for group, about in _groups(run.settings).items())
    tools = _switched_on(run.settings).values()
    return [replace(tool, addendum=groups) if tool is _LOAD_TOOLS else tool for tool in tools]


def offered_tools(run: Run) -> list[Tool]:
    return [tool for tool in available_tools(run) if tool.group in (None, *run.progress.groups)]


def spends_money(name: str) -> bool:
    """Whether the tool calls a model of its own."""
    return any(tool.name == name for tool in research.TOOLS)


async def call_tool(run: Run, name: str, arguments: object) -> ToolResult:
    """`arguments` is a dict or its JSON. Whatever is wrong with them comes back as the result."""
    result = await _call(run, name, arguments)
    shown = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    verdict = "ok" if result.verdict == "ok" else f"{result.verdict}: {result.text}"
    run.progress.calls.append(f"{_one_line(f'{name} {shown}')} -> {_one_line(verdict)}")
    return result


async def _call(run: Run, name: str, arguments: object) -> ToolResult:
    tools = _switched_on(run.settings)
    if not (tool := tools.get(name)):
        return ToolResult("malformed", f"There is no such tool. Use: {', '.join(tools)}.")
    # Groups save tokens and grant nothing, so a call that skips `load_tools` is as good.
    _load(run, tool.group)
    try:
        parsed = tool.parse(
            from_json(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        )
    except ValueError as error:
        return ToolResult("malformed", _explain(error))
    try:
        text = await tool.run(run, parsed)
    except (Refusal, AssistantError) as refusal:
        return ToolResult("refused", str(refusal))
    # What a researcher reports or a command prints was composed by a model.
    if tool not in (*research.TOOLS, *shell.TOOLS):
        run.saw(without_echoes(text, parsed))
    return ToolResult("ok", text)


def _switched_on(settings: Settings) -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if tool.is_on(settings)}


def _groups(settings: Settings) -> dict[str, str]:
    names: dict[str, list[str]] = {}
    for tool in _switched_on(settings).values():
        if tool.group and tool.group != outside.GROUP:
            names.setdefault(tool.group, []).append(tool.name)
    return {group: ", ".join(each) for group, each in names.items()} | outside.groups(settings)


def _load(run: Run, group: str | None) -> None:
    if group and group not in run.progress.groups:
        run.progress.groups.append(group)


def _explain(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return f"The arguments are not valid JSON: {error}."
    return " ".join(
        f"{problem['loc'][0] if problem['loc'] else 'arguments'}: {problem['msg']}."
        for problem in error.errors()
    )


def _one_line(text: str) -> str:
    """Cut between words, so that a key is either whole, and then blanked, or gone."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    if len(line) <= _LOGGED_CHARACTERS:
        return line
    return line[:_LOGGED_CHARACTERS].rpartition(" ")[0] + " …"
