"""What the ledger remembers of each watch."""

from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from assistant.ledger import Ledger

ASKED = "watch-asked:"
"""With a note's path, the mark that says when the owner asked for it."""
_INDEX, _STATE = "watches", "watch:"


@dataclass
class WatchState:
    """Moments are Unix times."""

    asked: float
    address: str
    path: str = ""
    until_words: str | None = None
    until: str = ""
    memory: Any = None
    """What the source needs to tell new from old. None before the first look."""
    page: str = ""
    looked: float = 0
    pause: float = 0
    """The least that a server asked for."""
    changes: list[str] = field(default_factory=list)
    """Those that are not judged or told yet, oldest first."""
    request: str | None = None
    judging: int = 0
    """How many of the changes `request` holds."""
    judged: list[float] = field(default_factory=list)
    failures: int = 0
    failing_since: float = 0
    broken: str = ""
    """The cause that the owner was told."""
    met: bool = False
    expired: bool = False

    @property
    def last_day(self) -> date:
        return date.fromisoformat(self.until)


def addresses(ledger: Ledger) -> dict[str, str]:
    """By the id of the watch."""
    return ledger.marks.get(_INDEX) or {}


def load(ledger: Ledger) -> dict[str, WatchState]:
    return {id: WatchState(**ledger.marks.get(_STATE + id)) for id in addresses(ledger)}


def save(ledger: Ledger, id: str, state: WatchState) -> None:
    with ledger.transaction():
        ledger.marks.set(_INDEX, {**addresses(ledger), id: state.address})
        ledger.marks.set(_STATE + id, asdict(state))


def forget(ledger: Ledger, id: str) -> None:
    with ledger.transaction():
        ledger.marks.set(_INDEX, {key: at for key, at in addresses(ledger).items() if key != id})
        ledger.marks.set(_STATE + id, None)
