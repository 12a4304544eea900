"""What the dispatcher hands to a worker, and the files that they share in the run folder."""

from dataclasses import field
from datetime import datetime
from pathlib import Path
from typing import Any

from assistant.domain.codec import decode
from assistant.domain.fingerprint import Fingerprint
from assistant.domain.outcome import Outcome, Setback
from assistant.domain.value import Value

RESULT_FILE = "result.json"
STDERR_FILE = "stderr.txt"
TOOL_CALLS_FILE = "tool-calls.txt"


class Job(Value):
    """Travels over a socket and never touches the disk, because it holds the model keys."""

    request: str
    home: Path
    folder: Path
    now: datetime
    settings: dict[str, Any]
    keys: dict[str, str] = field(repr=False)
    fingerprints: tuple[Fingerprint, ...] = field(default=(), repr=False)


class Result(Value):
    """Written to RESULT_FILE before the worker exits, so that no restart pays for it twice."""

    outcome: Outcome | None = None
    setback: Setback | None = None

    @classmethod
    def of(cls, ending: Outcome | Setback) -> "Result":
        return cls(outcome=ending) if isinstance(ending, Outcome) else cls(setback=ending)

    @property
    def ending(self) -> Outcome | Setback | None:
        return self.outcome or self.setback


def read_result(folder: Path) -> Outcome | Setback | None:
    """None if the worker did not get that far."""
    try:
        return decode(Result, (folder / RESULT_FILE).read_bytes()).ending
    except (FileNotFoundError, ValueError):
        return None
