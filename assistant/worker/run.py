"""The state of one run, which tools and context work on. It knows no model library."""

from dataclasses import dataclass, field
from functools import cached_property

from pydantic import BaseModel, Field

from assistant.clock import Clock
from assistant.config.home import Home
from assistant.config.settings import Settings
from assistant.domain.effects import AskOwner, Effect
from assistant.domain.outcome import Outcome
from assistant.ledger import Ledger
from assistant.ledger.requests import Record
from assistant.vault.store import Vault


class Progress(BaseModel):
    """What a later attempt inherits."""

    effects: list[Effect] = Field(default_factory=list)
    tainted: bool = False
    opened_notes: bool = False
    groups: list[str] = Field(default_factory=list)
    """The groups of tools that were loaded."""
    calls: list[str] = Field(default_factory=list)
    """One readable line for each tool call."""


@dataclass(frozen=True)
class Run:
    record: Record
    settings: Settings
    ledger: Ledger
    clock: Clock
    progress: Progress
    home: Home
    keys: dict[str, str] = field(repr=False)

    @cached_property
    def vault(self) -> Vault:
        """For reading only. Delivery is the one writer."""
        return Vault(self.settings.vault)

    @property
    def has_asked(self) -> bool:
        return any(isinstance(effect, AskOwner) for effect in self.progress.effects)

    def stage(self, effect: Effect) -> str:
        """Returns what the model is told."""
        if effect in self.progress.effects:
            return "Already staged. Do not repeat it."
        self.progress.effects.append(effect)
        return "Staged. It is carried out when you finish."

    def taint(self) -> None:
        """Text that the owner did not write is about to enter the context."""
        self.progress.tainted = True

    def open_notes(self) -> None:
        """The owner's notes are about to enter the context."""
        self.progress.opened_notes = True

    def outcome(self, text: str, model: str, caveat: str = "") -> Outcome:
        return Outcome(
            text=text,
            effects=tuple(self.progress.effects),
            tainted=self.progress.tainted,
            model=model,
            caveat=caveat,
        )
