"""What was said and done earlier in the request's conversation, and in no other."""

from contextlib import suppress

from assistant.domain.codec import encode
from assistant.domain.errors import AssistantError
from assistant.domain.request import State
from assistant.domain.wording import paragraphs
from assistant.effects.changes import NOTHING_CHANGED, had_no_effect
from assistant.effects.conversation import AskOwner
from assistant.effects.reports import Draft
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.privacy import is_private
from assistant.worker.context.attachments import Attachments
from assistant.worker.context.fence import clip, fenced
from assistant.worker.reading import has_private_report, is_foreign, read_for_model
from assistant.worker.run import Run

THREAD_BYTES = 24_000
_PIECE_BYTES = 4_000
_REPORT_BYTES = 24_000
_FOLLOW_UP = (
    "The request follows this up. If it answers your question, carry out what the owner had asked "
    "for. Do not redo what is done."
)
_STATES = {"applied": "Done", "held": "Awaits approval", "undone": "Undone", "failed": "Failed"}


def earlier(run: Run, attachments: Attachments) -> str:
    """The newest turns that fit. What came with them joins the attachments."""
    records = run.ledger.requests.thread_before(run.record)
    # A superseded request is an earlier wording of a later one.
    records = [record for record in records if record.state != State.SUPERSEDED]
    turns = _newest_turns(run, records)
    shown = records[len(records) - len(turns) :]
    for record in shown:
        run.inherit(record)
    _attach_latest_matter(run, shown, attachments)
    sections = []
    if turns:
        omitted = ["[Older turns are left out.]"] if len(shown) < len(records) else []
        text = "\n\n".join(omitted + turns)
        sections = [
            fenced("Earlier in this conversation", text),
            _latest_report(run, shown),
            _FOLLOW_UP,
        ]
    return paragraphs(*sections, _already_done(run))


def _newest_turns(run: Run, records: list[Record]) -> list[str]:
    turns: list[str] = []
    room = THREAD_BYTES
    for record in reversed(records):
        turn = _turn(run, record)
        room -= len(turn.encode())
        if room < 0:
            break
        turns.insert(0, turn)
    return turns


def _turn(run: Run, record: Record) -> str:
    written = record.written.astimezone(run.settings.zone)
    lines = [f"Owner, {written:%A %Y-%m-%d}: {clip(record.text, _PIECE_BYTES)}"]
    if record.answer and not has_private_report(run, record):
        lines.append(f"You: {clip(record.answer, _PIECE_BYTES)}")
    lines.append(clip(_effects(run, record), _PIECE_BYTES))
    if record.state in (State.FAILED, State.CANCELLED):
        lines.append(f"This request ended as {record.state}.")
    if record.state == State.FAILED and record.model:
        lines.append(clip(record.reason, _PIECE_BYTES))
    if had_no_effect(run.ledger, record, run.ledger.effects.of_round(record.id, record.round)):
        lines.append(NOTHING_CHANGED)
    return "\n".join(filter(None, lines))


def _effects(run: Run, record: Record) -> str:
    rows = (row for row in run.ledger.effects.of(record.id) if not _is_private(run, row))
    return "\n".join(filter(None, map(_effect, rows)))


def _is_private(run: Run, row: EffectRow) -> bool:
    """A receipt quotes the note that it changed."""
    note = row.receipt and row.receipt.note
    return row.effect.quotes_private_notes or bool(note and is_private(run, note))


def _effect(row: EffectRow) -> str:
    effect = row.effect
    if isinstance(effect, AskOwner):
        default = f" (suggested: {effect.default})" if effect.default else ""
        return f"You asked: {effect.question}{default}"
    if isinstance(effect, Draft):
        return f"You drafted to {effect.to or 'nobody yet'}: {effect.subject}\n{effect.body}"
    if row.state not in _STATES:
        return ""
    what = row.receipt.text if row.receipt else encode(effect)
    return f"{_STATES[row.state]}: {what}"


def _latest_report(run: Run, records: list[Record]) -> str:
    """As it stands in the vault, with whatever the owner has changed in it.

    It counts as an opened note only if its run had opened one, so that a follow-up can research.
    """
    if path := next((record.note for record in reversed(records) if record.note), None):
        with suppress(AssistantError):
            if text := read_for_model(run, path):
                if is_foreign(run, path, text):
                    run.taint()
                return fenced("Your latest report", f"{path}\n\n{clip(text, _REPORT_BYTES)}")
    return ""


def _attach_latest_matter(run: Run, records: list[Record], attachments: Attachments) -> None:
    """A question about an invoice needs the invoice again, unless something new has come."""
    if run.ledger.requests.matter(run.record.id):
        return
    for record in reversed(records):
        if matter := run.ledger.requests.matter(record.id):
            run.taint()
            for item in matter:
                attachments.add(item)
            return


def _already_done(run: Run) -> str:
    """A retried request may have had effects in an earlier round."""
    done = clip(_effects(run, run.record), _PIECE_BYTES)
    return fenced("From an earlier try at this request", done) if done else ""
