"""An open proposal in a note, where the owner must see exactly what will be written."""

from dataclasses import replace

from assistant.applying.handler import handler_for
from assistant.context import Context
from assistant.domain.wording import code_block
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.inert import inert

_PROPOSES = "It only proposes"
_MARKUP = frozenset("\n\\`*_[]<>&%$=~#^|")


def set_apart(context: Context, record: Record, rows: list[EffectRow]) -> tuple[Record, list[str]]:
    """The record without its proposal, and that as code, if a line of Markdown would change it."""
    now = context.clock.now()
    held = (row.effect for row in rows if row.state == "held" and record.awaits == "approval")
    proposal = [handler_for(context, record, effect, now).describe() for effect in held]
    if all(each in record.reason and _MARKUP.isdisjoint(each) for each in proposal):
        return record, []
    choice = f"Write “approve {record.id}” or “reject {record.id}”."
    reason = f"{record.reason.partition(_PROPOSES)[0]}{_PROPOSES} what stands below. {choice}"
    return replace(record, reason=reason), [inert(code_block(each)) for each in proposal]
