"""Calls to outside tools."""

import json
import re

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.outside import CallOutside
from assistant.domain.message import Receipt
from assistant.domain.request import Request, State

_HIDING = re.compile(r"(?<=\])\(|[|`]")


class CallOutsideHandler(Handler[CallOutside]):
    def apply(self, writer: Writer) -> Receipt:
        """Queues the call as a follow-up, which `worker.outside.approved` knows by its key.

        A worker keeps a slow server away from the daemon, and a request has its own answer.
        """
        requests, record = self.ledger.requests, self.record
        request = Request(
            channel=record.channel,
            key=writer.key,
            # Only the owner's words may stand here, and the server's name is theirs.
            text=f"Approved call to {self.effect.server}",
            written=self.now,
            parent=record.id,
            reply_to=record.reply_to,
        )
        with self.ledger.transaction():
            if not (call := requests.with_key(request.channel, request.key)):
                call = requests.add(request, self.now)
                requests.move(call.id, State.QUEUED, self.now, awaits="worker", tainted=True)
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
