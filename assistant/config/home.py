"""Where state lives. Nothing here is inside the vault, so none of it syncs."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> "Home":
        root = os.environ.get("ASSISTANT_HOME") or platformdirs.user_data_dir("vault-assistant")
        return cls(Path(root).expanduser().absolute())

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def secrets(self) -> Path:
        return self.root / "secrets.env"

    @property
    def ledger(self) -> Path:
        return self.root / "ledger.sqlite"

    @property
    def attachments(self) -> Path:
        return self.root / "attachments"

    @property
    def log(self) -> Path:
        return self.root / "assistant.log"

    @property
    def runs(self) -> Path:
        return self.root / "runs"

    def run_folder(self, request: str, round: int) -> Path:
        """Shared by the attempts of one round, so that each can go on from the last."""
        return self.runs / request / str(round)
