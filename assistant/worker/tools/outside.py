"""Outside servers as the model sees them.

Their tools are listed in a result and called through one tool of ours. That keeps their
descriptions inside a fence, where a tool definition would pass for our own words.
"""

import json
from functools import partial
from typing import Any

from assistant.config.settings import Settings
from assistant.effects.outside import CallOutside
from assistant.worker.context.fence import clip, fenced
from assistant.worker.outside.server import Listed, Server, server_named
from assistant.worker.run import Run
from assistant.worker.tool import Catalogue, Refusal, Tool, Words

_PREFIX = "mcp:"
_LIST_BYTES = 40_000
_DESCRIPTION_BYTES = 1_000
# The owner has to read all of it before approving.
_PROPOSED_CHARACTERS = 4_000


def _catalogues(settings: Settings) -> dict[str, Catalogue]:
    return {
        _PREFIX + server.name: Catalogue(
            server.about or "outside tools", partial(_list, server.name)
        )
        for server in settings.mcp
    }


async def _list(name: str, run: Run) -> str:
    server = server_named(run, name)
    entries = [_entry(tool, server) for tool in await server.tools()]
    listing = fenced(f"The tools of {server.settings.name}", clip("\n".join(entries), _LIST_BYTES))
    return f"Use these with call_outside.\n{listing}"


async def call_outside(
    run: Run, server: Words, tool: Words, arguments: dict[str, Any] | None = None
) -> str:
    """Call a tool of an outside server, after load_tools has listed them."""
    target, arguments = server_named(run, server.removeprefix(_PREFIX)), arguments or {}
    # Foreign text could be steering what the notes said into the arguments.
    could_leak = run.progress.opened_notes and run.progress.tainted
    if could_leak or tool not in target.settings.safe_tools:
        return await _propose(run, target, tool, arguments)
    said = await target.call(tool, arguments)
    if said.failed:
        raise Refusal(fenced("The tool failed", said.text))
    return fenced("The tool's result", said.text)


async def _propose(run: Run, server: Server, tool: str, arguments: dict[str, Any]) -> str:
    """The owner is not asked to approve what plainly cannot work."""
    if len(json.dumps(arguments, ensure_ascii=False)) > _PROPOSED_CHARACTERS:
        raise Refusal(f"The owner cannot review more than {_PROPOSED_CHARACTERS:,} characters.")
    listed = next((each for each in await server.tools() if each.name == tool), None)
    if not listed:
        raise Refusal(f"It has no such tool. Load the group {_PREFIX}{server.settings.name}.")
    required = listed.schema.get("required")
    if isinstance(required, list) and any(str(name) not in arguments for name in required):
        raise Refusal(fenced("Arguments are missing", _entry(listed, server)))
    call = CallOutside(server=server.settings.name, tool=tool, arguments=arguments)
    return f"{run.stage(call)} The owner gets its result."


def _entry(tool: Listed, server: Server) -> str:
    approval = "" if tool.name in server.settings.safe_tools else " (needs approval)"
    description = " ".join(clip(tool.description, _DESCRIPTION_BYTES).split())
    schema = json.dumps(tool.schema, ensure_ascii=False, separators=(",", ":"))
    return f"{tool.name}{approval}: {description} Arguments: {schema}"


TOOLS = (
    Tool(
        call_outside,
        group="outside",
        is_on=lambda settings: bool(settings.mcp),
        catalogues=_catalogues,
    ),
)
