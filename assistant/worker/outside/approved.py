"""Making a call that the owner has approved. It is a request of its own, and takes no model."""

from assistant.domain.codec import encode
from assistant.domain.effects.outside import CallOutside
from assistant.domain.errors import AssistantError
from assistant.domain.outcome import Outcome
from assistant.ledger.outbox import EffectRow
from assistant.worker.folder import RunFolder
from assistant.worker.outside.server import server_named
from assistant.worker.run import Run
from assistant.worker.tools.echoes import without_echoes

_QUOTED_CHARACTERS = 300


def approval_behind(run: Run) -> EffectRow | None:
    """The effect that queued this request, which bears its key."""
    record, ledger = run.record, run.ledger
    for row in ledger.effects.of(record.parent) if record.parent else ():
        queued = ledger.requests.with_key(record.channel, row.key)
        if isinstance(row.effect, CallOutside) and queued and queued.id == record.id:
            return row
    return None


async def make_call(run: Run, row: EffectRow, folder: RunFolder) -> Outcome:
    call = row.effect
    assert isinstance(call, CallOutside)
    if folder.has_called:
        return _failure(run, folder, f"The call to {call.server} was cut off.")
    if row.state != "applied":
        return Outcome(failure=f"{row.request} was taken back, so the call was not made.")
    try:
        said = await server_named(run, call.server).call(
            call.tool, call.arguments, before=lambda: folder.note_call(encode(call))
        )
    except AssistantError as error:
        return _failure(run, folder, str(error))
    if said.failed:
        quote = " ".join(said.text.split())[:_QUOTED_CHARACTERS]
        return Outcome(failure=f"{call.tool} reported an error: {quote}", tainted=True)
    run.saw(without_echoes(said.text, call.arguments))
    return run.outcome(f"{call.tool} answered:\n\n{said.text.strip() or '(nothing)'}", model="")


def _failure(run: Run, folder: RunFolder, cause: str) -> Outcome:
    retry = f"“retry {run.record.id}”"
    if folder.has_called:
        advice = f"It may have been carried out. Check that before {retry} makes it again."
    else:
        advice = f"The call was not made. {retry} tries again."
    return Outcome(failure=f"{cause} {advice}", tainted=True)
