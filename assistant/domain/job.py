"""What the dispatcher hands to a worker, and the files that they share in the run folder."""

from pathlib import Path
from typing import Annotated

from pydantic import AwareDatetime, Field, JsonValue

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
    now: AwareDatetime
    settings: dict[str, JsonValue]
    keys: dict[str, str] = Field(repr=False)


class Result(Value):
    """Written to RESULT_FILE before the worker exits, so that no restart pays for it twice."""

    ending: Annotated[Outcome | Setback, Field(discriminator="kind")]
