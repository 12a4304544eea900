"""The commands that add, list and steer requests."""

import textwrap
from contextlib import suppress
from datetime import datetime
from typing import Annotated
from uuid import uuid4

import typer

from assistant.base.errors import AssistantError, Unavailable, UsageError
from assistant.base.home import Home
from assistant.base.text import shorten, show_dollars, storable
from assistant.core.context import Context
from assistant.core.delivery import Deliverer
from assistant.core.feature import features
from assistant.core.handler import handler_for
from assistant.core.intake import accept
from assistant.core.summary import changed_notes, remarks, whole_answer
from assistant.domain.outcome import TOOL_CALLS_FILE
from assistant.domain.request import MAX_REQUEST_CHARACTERS, Request, State
from assistant.features.conversation import Action, steer
from assistant.features.errands import awaits_of
from assistant.features.evidence import unfound_of
from assistant.features.status import health, last_seen, needs_you, spending
from assistant.features.times import set_clock
from assistant.terminal import AsJson, refuse_flags, say, say_json

_Id = Annotated[str, typer.Argument(metavar="ID", help="As `status` and Status.md show it.")]
_ENDED_SHOWN = 15


def ask(
    text: Annotated[
        list[str], typer.Argument(help="The request, in your words.", callback=refuse_flags)
    ],
) -> None:
    """Queue a request and print its id."""
    words = storable(" ".join(text)).strip()
    if not words:
        raise UsageError("The request is empty.", fix='Try: assistant ask "todo: buy milk"')
    if len(words) > MAX_REQUEST_CHARACTERS:
        raise AssistantError(
            f"The request is over the limit of {MAX_REQUEST_CHARACTERS:,} characters.",
            fix="Put the text in a note, and link it.",
        )
    context = Context.open(Home.locate())
    now = context.clock.now()
    request = Request(channel="cli", key=uuid4().hex, text=words, written=now)
    say(accept(context, request, now).id)
    context.wakeup.send()


def status(as_json: AsJson = False) -> None:
    """List the requests, and what is wrong."""
    context = Context.open(Home.locate())
    if as_json:
        say_json(_status_json(context))
        return
    requests, now = context.ledger.requests, context.clock.now()
    ended = (State.DONE, State.FAILED, State.CANCELLED, State.SUPERSEDED)
    records = requests.ended_since(now.replace(year=2000, day=1), now, _ENDED_SHOWN, *ended)[::-1]
    for state in (State.WAITING, State.RUNNING, State.QUEUED):
        records += requests.in_state(state, 100)
    for record in records:
        words = shorten(record.text or "(forwarded matter)", 60)
        say(f"{record.id}  {record.state:<10}  {words}")
        if detail := record.obstacle or record.reason or record.note:
            say(f"{'':18}{shorten(detail, 300)}")
    if not records:
        say("No requests yet.")
    for refusal in reversed(context.ledger.refusals.latest(5)):
        say(f"Refused {refusal.channel} from {refusal.sender}: {refusal.reason}")
    say("", *health(context), spending(context, now))


def _status_json(context: Context) -> dict[str, object]:
    set_clock(context, last_seen(context.ledger) or context.clock.now())  # as on Status.md
    fields = ("id", "channel", "text", "state", "note")
    return {
        "requests": [
            {name: getattr(record, name) for name in fields}
            | {
                "reason": record.obstacle or record.reason,
                "answer": whole_answer(context, record),
                "changed": changed_notes(context.ledger, record),
                "unfound": list(unfound_of(context.ledger, record)),
                "awaits": awaits_of(context, record),
            }
            for record in context.ledger.requests.all()
        ],
        "refused": [
            {"channel": r.channel, "from": r.sender, "subject": r.subject, "reason": r.reason}
            for r in reversed(context.ledger.refusals.latest())
        ],
        "needs_you": needs_you(context),
        "health": health(context),
    }


def show(id: _Id) -> None:
    """Show one request: its source, attempts, tool calls, effects and cost."""
    context = Context.open(Home.locate())
    record = context.ledger.requests.get(id)
    ledger, zone, now = context.ledger, context.settings.zone, context.clock.now()
    folder = context.home.run_folder(record.id, record.round)
    calls = sorted(folder.parent.glob(f"*/{TOOL_CALLS_FILE}"))
    cost = ledger.spend.of(record.id)
    rows = ledger.effects.of_round(record.id, record.round)
    follows = f", following {record.parent}" if record.parent else ""
    facts = {
        "Request": [f"{record.id}, {record.state}"],
        "Reason": [record.obstacle or record.reason],
        "Source": [f"{record.channel}, {record.received.astimezone(zone):%Y-%m-%d %H:%M}{follows}"],
        "Subject": [record.subject],
        "Words": [record.text],
        "Attached": [each.name for each in ledger.requests.attachments(record.id)],
        "Trust": ["it saw text that you did not write" if record.tainted else ""],
        "Attempts": [
            f"{attempt.started.astimezone(zone):%Y-%m-%d %H:%M:%S} {attempt.ending or 'running'}"
            for attempt in ledger.attempts.of(record.id)
        ],
        "Tool calls": [file.read_text(encoding="utf-8").strip() for file in calls],
        "Effects": [
            f"{row.state}: "
            + (
                " ".join((row.receipt.text, *row.receipt.warnings))
                if row.receipt and row.receipt.text
                else handler_for(context, record, row.effect, now).describe()
            )
            for row in ledger.effects.of(record.id)
        ],
        "Answer": [record.note or record.answer, *remarks(context, record, rows)],
        "Unfound": list(unfound_of(ledger, record)),
        "Model": [record.model],
        "Cost": ["no model was called" if cost is None else show_dollars(cost)],
        "Run folder": [str(folder) if folder.exists() else ""],
    }
    for label, lines in facts.items():
        if text := "\n".join(filter(None, lines)):
            say(f"{label:<12}{textwrap.indent(text, ' ' * 12).lstrip()}")


def cancel(id: _Id) -> None:
    """Stop a request that has not ended, or put a failed one aside."""
    _steer("cancel", id)


def retry(id: _Id) -> None:
    """Queue a failed, cancelled or waiting request again."""
    _steer("retry", id)


def undo(id: _Id) -> None:
    """Take back what a request wrote, keeping what you changed since."""
    _steer("undo", id)


def approve(id: _Id) -> None:
    """Carry out what a request proposes."""
    _steer("approve", id)


def reject(id: _Id) -> None:
    """Drop what a request proposes."""
    _steer("reject", id)


def _steer(action: Action, id: str) -> None:
    """The notes are right when this returns, whether or not a daemon is running."""
    context = Context.open(Home.locate())
    now = context.clock.now()
    with context.home.lock("delivery", wait=True):
        say(steer(context, action, id, now))
    with suppress(Unavailable):  # The daemon delivers once the vault is back.
        context.vault.require_content()
        Deliverer(context).finish(now)
        with context.home.lock("daemon", wait=False) as no_daemon:
            if no_daemon:
                _catch_up(context, now)
    context.wakeup.send()


def _catch_up(context: Context, now: datetime) -> None:
    kinds = [kind for each in features() for kind in each.services if kind.follows_commands]
    for kind in sorted(kinds, key=lambda kind: kind.stage):
        if kind.is_on(context):
            service = kind(context)
            while service.tick(now) == 0:
                pass
