"""An open proposal in a note, where the owner must see exactly what will be written."""

from dataclasses import replace

from assistant.applying.handler import handler_for
from assistant.attention.summary import entry
from assistant.context import Context
from assistant.domain.wording import code_block
from assistant.ledger.requests import Record
from assistant.vault.inert import inert

_PROPOSES = "It only proposes"
_MARKUP = frozenset("\n\\`*_[]<>&%$=~#^|")


def entry_in_full(context: Context, record: Record, *, with_cost: bool = True) -> list[str]:
    """A proposal that one line of Markdown would change follows the entry as blocks of code."""
    now, rows = context.clock.now(), context.ledger.effects.of_round(record.id, record.round)
    held = (row.effect for row in rows if row.state == "held" and record.awaits == "approval")
    proposal = [handler_for(context, record, effect, now).describe() for effect in held]
    if all(each in record.reason and _MARKUP.isdisjoint(each) for each in proposal):
        return entry(context, record, with_cost=with_cost)
    choice = f"Write “approve {record.id}” or “reject {record.id}”."
    reason = f"{record.reason.partition(_PROPOSES)[0]}{_PROPOSES} what stands below. {choice}"
    lines = entry(context, replace(record, reason=reason), with_cost=with_cost)
    return [*lines, *(inert(code_block(each)) for each in proposal)]
