"""Looking at tmux panes, and pressing one key. A worker does both; a key must be approved first."""

from typing import Literal

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Chore
from assistant.domain.message import Receipt
from assistant.domain.value import Value
from assistant.domain.wording import spelled_out

Key = Literal["y", "n", "Enter", "Tab", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"]


class SurveyConsoles(Chore):
    done_in = "consoles"

    kind: str = "survey_consoles"


class SurveyConsolesHandler(Handler[SurveyConsoles]):
    def apply(self, writer: Writer) -> Receipt:
        survey = self.queue_chore(self.effect, writer, self.describe())
        return Receipt(text=f"The look at the terminals goes on as {survey.id}")

    def describe(self) -> str:
        return "Look at the terminals"


class OfferKey(Chore):
    """A key that a rule read from the owner's words. All that it yields is a proposal."""

    done_in = "consoles"

    kind: str = "offer_key"
    pane: str
    key: Key


class OfferKeyHandler(Handler[OfferKey]):
    def apply(self, writer: Writer) -> Receipt:
        offer = self.queue_chore(self.effect, writer, self.describe())
        return Receipt(text=f"The key {self.effect.key} will be proposed as {offer.id}")

    def describe(self) -> str:
        return f"Propose the key {self.effect.key} for {self.effect.pane}"


class Target(Value):
    """A pane as it was when a key was proposed. Code read every field from tmux."""

    id: str
    name: str
    tty: str
    pid: int
    """A new server hands out the same ids and ttys again."""
    expected: str
    ending: str
    """The digest of its last lines."""


class PressKey(Chore):
    done_in = "consoles"
    verbatim = ("target",)

    kind: str = "press_key"
    target: Target
    key: Key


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
