"""The gate for a worker's tool calls, whichever runtime makes them. A researcher has its own."""

import json
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import ValidationError
from pydantic_core import from_json

from assistant.domain.errors import AssistantError
from assistant.domain.wording import paragraphs
from assistant.ledger.spend import EVALUATION
from assistant.worker.links.echoes import without_echoes
from assistant.worker.run import Run
from assistant.worker.tool import Refusal
from assistant.worker.tools.offering import available_tools
from calendars import CalendarError

_LOGGED_CHARACTERS = 200
_NO_WEB = "This request has no access to the web. Answer with what you have."


@dataclass(frozen=True)
class ToolResult:
    verdict: Literal["ok", "refused", "malformed"]
    text: str


async def call_tool(run: Run, name: str, arguments: object) -> ToolResult:
    """`arguments` is a dict or its JSON. Whatever is wrong with them comes back as the result."""
    result = await _call(run, name, arguments)
    shown = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    verdict = "ok" if result.verdict == "ok" else f"{result.verdict}: {result.text}"
    run.progress.calls.append(f"{_one_line(f'{name} {shown}')} -> {_one_line(verdict)}")
    return replace(result, text=paragraphs(result.text, _take_back_promise(run)))


def _take_back_promise(run: Run) -> str:
    names, run.progress.newly_held = run.progress.newly_held, []
    if not names:
        return ""
    return (
        "Now that foreign text was read, some of your earlier changes are only proposed:"
        f" {', '.join(dict.fromkeys(names))}. They need the owner's approval, so say that."
    )


async def _call(run: Run, name: str, arguments: object) -> ToolResult:
    tools = {tool.name: tool for tool in available_tools(run)}
    if not (tool := tools.get(name)):
        return ToolResult("malformed", f"There is no such tool. Use: {', '.join(tools)}.")
    # Groups save tokens and grant nothing, so a call that skips `load_tools` is as good.
    run.load_group(tool.group)
    try:
        parsed = tool.parse(
            from_json(arguments or "{}") if isinstance(arguments, str) else arguments or {}
        )
    except ValueError as error:
        return ToolResult("malformed", _explain(error))
    if run.record.channel == EVALUATION and not tool.is_harmless:
        return ToolResult("refused", _NO_WEB)
    try:
        text = await tool.run(run, parsed)
    except (Refusal, AssistantError, CalendarError) as refusal:
        return ToolResult("refused", run.redact(str(refusal)))
    if not tool.result_is_composed:
        run.saw(without_echoes(text, parsed))
    return ToolResult("ok", run.redact(text))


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
