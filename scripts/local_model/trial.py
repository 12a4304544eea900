"""The real commands, in a scratch home and vault."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import tomlkit

# Minutes. The model yields to everything else on the machine, and must not be failed for that.
_PATIENCE = 240


class Trial:
    def __init__(self, folder: Path, model: str, url: str) -> None:
        self._home, self._vault = folder / "home", folder / "Vault"
        self._command("init", str(self._vault))
        entry: dict[str, object] = {"provider": "openai", "name": model, "base_url": url}
        entry |= {
            "price": {"input": 0, "output": 0},
            "max_tokens": 200,
            "timeout_seconds": _PATIENCE * 60,
        }
        with (self._home / "config.toml").open("a") as config:
            config.write("\n" + tomlkit.dumps({"worker_minutes": _PATIENCE, "models": [entry]}))

    def send(self, words: str) -> bool:
        """Prints what happened, and returns whether the request is done and in the vault."""
        with (self._vault / "Inbox.md").open("a") as inbox:
            inbox.write(f"{words}\n")
        before, began = self._notes(), time.monotonic()
        self._command("run", "--once")
        print(f"`assistant run --once` took {time.monotonic() - began:.0f} s.\n")
        requests = json.loads(self._command("status", "--json"))["requests"]
        for request in requests:
            print(self._command("show", request["id"]))
        changed = self._print_changes(before)
        return changed and {request["state"] for request in requests} == {"done"}

    def evaluate(self) -> None:
        self._command("eval", stdout=None)

    def _print_changes(self, before: dict[Path, list[str]]) -> bool:
        after = self._notes()
        for path, lines in after.items():
            if added := [line for line in lines if line and line not in before.get(path, ())]:
                print(path, *added, sep="\n  + ")
        return after != before

    def _notes(self) -> dict[Path, list[str]]:
        """Without the two that every run rewrites."""
        return {
            file.relative_to(self._vault): file.read_text("utf-8").splitlines()
            for file in sorted(self._vault.rglob("*.md"))
            if file.name not in ("Status.md", "Today.md")
        }

    def _command(self, *arguments: str, stdout: int | None = subprocess.PIPE) -> str:
        """None of the caller's keys is passed on."""
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        return subprocess.run(
            [sys.executable, "-m", "assistant", *arguments],
            env=kept | {"ASSISTANT_HOME": str(self._home), "HOME": str(self._home.parent)},
            stdout=stdout,
            text=True,
            check=True,
        ).stdout
