"""One researcher's checkpoint, in the run folder. A later attempt goes on from it."""

import hashlib
import os
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic_ai.messages import ModelMessage

from assistant.config.secrets import Secrets
from assistant.worker.research.findings import Findings
from assistant.worker.run import Run


class Dossier(BaseModel):
    model_config = ConfigDict(defer_build=True)

    brief: str
    findings: Findings = Field(default_factory=Findings)
    found: dict[str, str] = Field(default_factory=dict)
    """The addresses in search results and on fetched pages, by key."""
    excerpts: dict[str, str] = Field(default_factory=dict)
    """How each page began, in case there is no money left for writing it up."""
    fetches: int = 0
    searches: int = 0
    messages: list[ModelMessage] = Field(default_factory=list)

    @classmethod
    def load(cls, run: Run, brief: str) -> Self:
        try:
            return cls.model_validate_json(_file(run, brief).read_bytes())
        except (FileNotFoundError, ValueError):
            return cls(brief=brief)

    def save(self, run: Run) -> None:
        file = _file(run, self.brief)
        temporary = file.with_name(f".{file.name}")
        with temporary.open("w", encoding="utf-8") as stream:
            stream.write(Secrets(run.keys).redact(self.model_dump_json(indent=1)))
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(file)


def _file(run: Run, brief: str) -> Path:
    return run.folder / f"research-{hashlib.sha256(brief.encode()).hexdigest()[:12]}.json"
