"""Effects that speak to the owner, or act on other requests."""

from dataclasses import replace

from assistant.attention.status import status_lines
from assistant.delivery.control import control
from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.conversation import (
    AskOwner,
    Control,
    FlagUrgent,
    ImportInbox,
    ShowStatus,
)
from assistant.domain.message import Message, Receipt
from assistant.domain.wording import show_count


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


class ControlHandler(Handler[Control]):
    def apply(self, writer: Writer) -> Receipt:
        """A repeat finds its answer in the mark. Done twice, "approve" would find no proposal."""
        with self.ledger.transaction():
            mark = f"control:{writer.key}"
            said = self.ledger.marks.get(mark)
            said = said or control(self.context, self.effect.action, self.effect.target, self.now)
            self.ledger.marks.set(mark, said)
        return Receipt(text=said)

    def describe(self) -> str:
        return f"{self.effect.action} {self.effect.target}"


class ShowStatusHandler(Handler[ShowStatus]):
    def apply(self, writer: Writer) -> Receipt:
        summary, *details = status_lines(self.context, self.now, without=self.record.id)
        return Receipt(text=summary, details=tuple(details))

    def describe(self) -> str:
        return "Show the status"


class ImportInboxHandler(Handler[ImportInbox]):
    def apply(self, writer: Writer) -> Receipt:
        """The mark keeps the count, which a repeat would find to be 0."""
        with self.ledger.transaction():
            if (count := self.ledger.marks.get(mark := f"older:{writer.key}")) is None:
                self.ledger.marks.set(mark, count := self.ledger.jottings.count_untaken())
                self.ledger.jottings.forget_untaken()
        return Receipt(text=f"Importing {show_count(count, 'older request')} from the inbox")

    def describe(self) -> str:
        return "Import what the inbox held before"
