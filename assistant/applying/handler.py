"""What every kind of effect has to say about itself."""

from abc import ABC, abstractmethod
from dataclasses import replace
from datetime import date, datetime
from typing import Any, Generic, TypeVar, get_args

from assistant.applying.writer import Writer
from assistant.context import Context
from assistant.domain.effect import Chore, Effect
from assistant.domain.message import Message, Receipt
from assistant.domain.request import Request, State
from assistant.domain.wording import show_time
from assistant.ledger.journal import Write
from assistant.ledger.requests import Record

E = TypeVar("E")

_HANDLERS: dict[type, type["Handler[Any]"]] = {}


class Handler(ABC, Generic[E]):
    """Defining a subclass of `Handler[AddTodo]` registers it as the one that handles AddTodo."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _HANDLERS[get_args(vars(cls)["__orig_bases__"][0])[0]] = cls

    def __init__(self, context: Context, record: Record, effect: E, now: datetime) -> None:
        self.context = context
        self.ledger = context.ledger
        self.paths = context.settings.paths
        self.record = record
        self.effect = effect
        self.now = now

    @abstractmethod
    def apply(self, writer: Writer) -> Receipt:
        """A crash can cause a second call with the same key, which must change nothing more.

        Raises Unavailable or UnreadableNote to wait, and any other AssistantError to fail.
        """

    @abstractmethod
    def describe(self) -> str:
        """What the owner is asked to approve, in full and as plain text."""

    def needs_approval(self) -> bool:
        """Whether even a clean run may only propose this."""
        return False

    def is_safe_if_tainted(self) -> bool:
        """Whether a run that read foreign text may do this unasked."""
        return False

    def tell(self, answer: Message, receipt: Receipt) -> Message:
        """The request's one answer, with what it has to say of this effect once that is applied."""
        return replace(answer, receipts=(*answer.receipts, receipt))

    def owners_edit(self, write: Write, text: str) -> str | None:
        """How the owner has changed what this wrote, where a reworded request must keep that.

        `text` is the note as it is now. `superseding` stores the answer.
        """
        return None

    def made_in_this_thread(self, *items: str) -> bool:
        maker = self.ledger.origins.of(*items)
        return maker is not None and maker.thread == self.record.thread

    def queue_chore(
        self, chore: Chore, writer: Writer, words: str, *, replies: bool = True
    ) -> Record:
        """As a follow-up. `words` may hold no foreign text.

        One that nobody waits for sends no second reply, and what comes of it is in the digest.
        """
        requests, record = self.ledger.requests, self.record
        request = Request(
            channel=record.channel,
            key=writer.key,
            text=words,
            written=self.now,
            parent=record.id,
            reply_to=record.reply_to if replies else None,
        )
        with self.ledger.transaction():
            if not (queued := requests.with_key(request.channel, request.key)):
                queued = requests.add(request, self.now)
                requests.assign(queued.id, chore)
                requests.move(queued.id, State.QUEUED, self.now, tainted=record.tainted)
        return queued

    def show(self, moment: date) -> str:
        return show_time(moment, self.now.date())


def handler_for(context: Context, record: Record, effect: Effect, now: datetime) -> Handler[Any]:
    return _HANDLERS[type(effect)](context, record, effect, now)
