"""The commands that add, list and steer requests."""

from contextlib import suppress
from typing import Annotated
from uuid import uuid4

import typer

from assistant.attention.status import health, needs_you, spending
from assistant.attention.summary import whole_answer
from assistant.channels.intake import accept
from assistant.cli.printing import AsJson, say, say_json
from assistant.cli.showing import print_request
from assistant.cli.words import refuse_flags
from assistant.config.home import Home
from assistant.context import Context
from assistant.delivery.deliverer import Deliverer
from assistant.domain.errors import AssistantError, Unavailable, UsageError
from assistant.domain.request import MAX_REQUEST_CHARACTERS, Request, State
from assistant.domain.wording import shorten, storable
from assistant.effects.changes import changed_notes
from assistant.effects.control import Action, control
from assistant.schedule.event_index import EventIndex
from assistant.schedule.feeds import Feeds

Id = Annotated[str, typer.Argument(metavar="ID", help="As `status` and Status.md show it.")]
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
    context.bell.ring()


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
    fields = ("id", "channel", "text", "state", "note")
    return {
        "requests": [
            {name: getattr(record, name) for name in fields}
            | {
                "reason": record.obstacle or record.reason,
                "answer": whole_answer(context, record),
                "changed": changed_notes(context.ledger, record),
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


def show(id: Id) -> None:
    """Show one request: its source, attempts, tool calls, effects and cost."""
    context = Context.open(Home.locate())
    print_request(context, context.ledger.requests.get(id))


def cancel(id: Id) -> None:
    """Stop a request that has not ended, or put a failed one aside."""
    _steer("cancel", id)


def retry(id: Id) -> None:
    """Queue a failed, cancelled or waiting request again."""
    _steer("retry", id)


def undo(id: Id) -> None:
    """Take back what a request wrote, keeping what you changed since."""
    _steer("undo", id)


def approve(id: Id) -> None:
    """Carry out what a request proposes."""
    _steer("approve", id)


def reject(id: Id) -> None:
    """Drop what a request proposes."""
    _steer("reject", id)


def _steer(action: Action, id: str) -> None:
    """The notes are right when this returns, whether or not a daemon is running."""
    context = Context.open(Home.locate())
    now = context.clock.now()
    with context.home.lock("delivery", wait=True):
        say(control(context, action, id, now))
    with suppress(Unavailable):  # The daemon delivers once the vault is back.
        context.vault.require_content()
        Deliverer(context).finish(now)
        with context.home.lock("daemon", wait=False) as no_daemon:
            if no_daemon:
                index = EventIndex(context)
                while index.tend(now) == 0:
                    pass
                Feeds(context).tend(now)
    context.bell.ring()
