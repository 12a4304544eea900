"""Effects on terminals. A worker does the work; a key must be approved first."""

from assistant.delivery.handlers.base import Handler
from assistant.delivery.writer import Writer
from assistant.domain.effects.consoles import OfferKey, PressKey, SurveyConsoles
from assistant.domain.message import Receipt
from assistant.domain.wording import spelled_out


class SurveyConsolesHandler(Handler[SurveyConsoles]):
    def apply(self, writer: Writer) -> Receipt:
        survey = self.queue_chore(self.effect, writer, self.describe())
        return Receipt(text=f"The look at the terminals goes on as {survey.id}")

    def describe(self) -> str:
        return "Look at the terminals"


class OfferKeyHandler(Handler[OfferKey]):
    def apply(self, writer: Writer) -> Receipt:
        offer = self.queue_chore(self.effect, writer, self.describe())
        return Receipt(text=f"The key {self.effect.key} will be proposed as {offer.id}")

    def describe(self) -> str:
        return f"Propose the key {self.effect.key} for {self.effect.pane}"


class PressKeyHandler(Handler[PressKey]):
    def apply(self, writer: Writer) -> Receipt:
        press = self.queue_chore(self.effect, writer, f"Approved key {self.effect.key}")
        return Receipt(
            text=f"Approved. Whether {self.effect.key} was pressed follows as {press.id}"
        )

    def describe(self) -> str:
        target = self.effect.target
        where = f"{target.name} ({target.tty})"
        return spelled_out(f"Press {self.effect.key} in {where}, which shows “{target.expected}”")

    def needs_approval(self) -> bool:
        return True
