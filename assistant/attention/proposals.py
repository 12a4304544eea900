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


def proposal_text(id: str, proposal: list[str]) -> str:
    """What a request that awaits approval gives as its reason."""
    return _asking(id, f": {'; '.join(proposal)}")


def _asking(id: str, what: str) -> str:
    return f"{_PROPOSES}{what}. Write “approve {id}” or “reject {id}”."


def entry_in_full(context: Context, record: Record, *, with_cost: bool = True) -> list[str]:
    """A proposal that one line of Markdown would change follows the entry as blocks of code."""
    now, rows = context.clock.now(), context.ledger.effects.of_round(record.id, record.round)
    held = (row.effect for row in rows if row.state == "held" and record.awaits == "approval")
    proposal = [handler_for(context, record, effect, now).describe() for effect in held]
    if all(each in record.reason and _MARKUP.isdisjoint(each) for each in proposal):
        return entry(context, record, with_cost=with_cost)
    reason = record.reason.partition(_PROPOSES)[0] + _asking(record.id, " what stands below")
    lines = entry(context, replace(record, reason=reason), with_cost=with_cost)
    return [*lines, *(inert(code_block(each)) for each in proposal)]
