"""Every tool, and the one gate that every call passes, whichever runtime makes it."""

import json
from dataclasses import dataclass
from typing import Literal

from pydantic import ValidationError
from pydantic_core import from_json

from assistant.domain.errors import AssistantError
from assistant.worker.run import Run
from assistant.worker.tools import events, notes, owner, recall, research, skills, todos
from assistant.worker.tools.tool import Refusal, Tool

_LOGGED_CHARACTERS = 200


def load_tools(run: Run, group: str) -> str:
    if group not in GROUPS:
        raise Refusal(f"The groups are: {', '.join(GROUPS)}.")
    _load(run, group)
    return f"You now have: {GROUPS[group]}."


_MODULES = (todos, events, notes, recall, research, skills, owner)
TOOLS = {tool.name: tool for module in _MODULES for tool in module.TOOLS}
TOOLS["load_tools"] = Tool(load_tools)
GROUPS = {
    tool.group: ", ".join(other.name for other in TOOLS.values() if other.group == tool.group)
    for tool in TOOLS.values()
    if tool.group
}
load_tools.__doc__ = "Get a group of further tools. " + " ".join(
    f"{group}: {names}." for group, names in GROUPS.items()
)


@dataclass(frozen=True)
class ToolResult:
    verdict: Literal["ok", "refused", "malformed"]
    text: str


def offered_tools(run: Run) -> list[Tool]:
    return [tool for tool in TOOLS.values() if tool.group in (None, *run.progress.groups)]


async def call_tool(run: Run, name: str, arguments: object) -> ToolResult:
    """`arguments` is a dict or its JSON. Whatever is wrong with them comes back as the result."""
    result = await _call(run, name, arguments)
    shown = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    verdict = "ok" if result.verdict == "ok" else f"{result.verdict}: {result.text}"
    run.progress.calls.append(f"{_one_line(f'{name} {shown}')} -> {_one_line(verdict)}")
    return result


async def _call(run: Run, name: str, arguments: object) -> ToolResult:
    if not (tool := TOOLS.get(name)):
        return ToolResult("malformed", f"There is no such tool. Use: {', '.join(TOOLS)}.")
    # Groups save tokens and grant nothing, so a call that skips `load_tools` is as good.
    _load(run, tool.group)
    try:
        parsed = tool.parse(
            from_json(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        )
    except ValueError as error:
        return ToolResult("malformed", _explain(error))
    try:
        return ToolResult("ok", await tool.run(run, parsed))
    except (Refusal, AssistantError) as refusal:
        return ToolResult("refused", str(refusal))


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
