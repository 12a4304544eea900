"""Speaking to the owner, or not."""

from dataclasses import replace
from datetime import datetime

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Message, OpenQuestion, Receipt


class FlagUrgent(Effect):
    kind: str = "flag_urgent"
    text: str
    deadline: datetime | None = None
    """Wall time in the owner's zone. None: right now."""


class FlagUrgentHandler(Handler[FlagUrgent]):
    def apply(self, writer: Writer) -> Receipt:
        deadline = self.effect.deadline and self.effect.deadline.replace(tzinfo=self.now.tzinfo)
        text = self.effect.text + (f" (by {self.show(deadline)})" if deadline else "")
        self.ledger.notices.add(writer.key, "urgent", text, self.now, deadline)
        return Receipt(text=f"Flagged as urgent: {text}")

    def describe(self) -> str:
        return f"Flag as urgent: {self.effect.text}"

    def is_safe_if_tainted(self) -> bool:
        return True


class AskOwner(Effect, OpenQuestion):
    is_question = True

    kind: str = "ask_owner"


class AskOwnerHandler(Handler[AskOwner]):
    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        default = f" (Suggested: {self.effect.default})" if self.effect.default else ""
        return f"Question: {self.effect.question}{default}"

    def is_safe_if_tainted(self) -> bool:
        return True

    def tell(self, answer: Message, receipt: Receipt) -> Message:
        return replace(answer, question=self.effect)


class StaySilent(Effect):
    """A background request has nothing to say. It is that request's only effect."""

    is_silence = True

    kind: str = "stay_silent"


class StaySilentHandler(Handler[StaySilent]):
    def apply(self, writer: Writer) -> Receipt:
        return Receipt(text=self.describe())

    def describe(self) -> str:
        return "Nothing to report"

    def is_safe_if_tainted(self) -> bool:
        return True
