"""Calls to outside tools."""

import json
from typing import Any

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Chore
from assistant.domain.message import Receipt
from assistant.domain.wording import spelled_out


class CallOutside(Chore):
    """A call to a tool of an outside MCP server, which the owner must approve."""

    done_in = "outside"
    verbatim = ("server", "tool", "arguments")

    kind: str = "call_outside"
    server: str
    tool: str
    arguments: dict[str, Any]


class CallOutsideHandler(Handler[CallOutside]):
    def apply(self, writer: Writer) -> Receipt:
        # Only the owner's words may stand here, and the server's name is theirs.
        call = self.queue_chore(self.effect, writer, f"Approved call to {self.effect.server}")
        return Receipt(text=f"The call to {self.effect.server} goes on as {call.id}")

    def describe(self) -> str:
        call = self.effect
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        return spelled_out(f"Call {call.tool} on {call.server} with {arguments}")

    def needs_approval(self) -> bool:
        return True
