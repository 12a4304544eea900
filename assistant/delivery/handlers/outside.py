"""Calls to outside tools."""

import json
import re

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.outside import CallOutside
from assistant.domain.message import Receipt

_HIDING = re.compile(r"(?<=\])\(|[|`]")


class CallOutsideHandler(Handler[CallOutside]):
    def apply(self, writer: Writer) -> Receipt:
        # Only the owner's words may stand here, and the server's name is theirs.
        call = self.queue_chore(self.effect, writer, f"Approved call to {self.effect.server}")
        return Receipt(text=f"The call to {self.effect.server} goes on as {call.id}")

    def describe(self) -> str:
        call = self.effect
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        return _visible(f"Call {call.tool} on {call.server} with {arguments}")

    def needs_approval(self) -> bool:
        return True


def _visible(text: str) -> str:
    """Spells out, as JSON does, what cannot be seen and what rendered Markdown would hide."""
    shown = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
    return _HIDING.sub(lambda mark: f"\\u{ord(mark[0]):04x}", shown)
