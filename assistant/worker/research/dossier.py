"""One researcher's checkpoint, in the run folder. A later attempt goes on from it."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic_ai.messages import ModelMessage

from assistant.config.secrets import Secrets
from assistant.domain.digest import digest
from assistant.worker.findings import Findings
from assistant.worker.folder import RunFolder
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
        return _folder(run).load(_file_name(brief), cls) or cls(brief=brief)

    def save(self, run: Run) -> None:
        _folder(run).save(_file_name(self.brief), self)


def _folder(run: Run) -> RunFolder:
    return RunFolder(run.folder, Secrets(run.keys))


def _file_name(brief: str) -> str:
    return f"research-{digest(brief, 12)}.json"
