"""The answers to one part of `setup`. Nothing reaches the disk before `save`."""

import os
import signal
import tempfile
from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from dotenv import set_key

from assistant.config.home import Home
from assistant.config.reading import read_settings, settings_from
from assistant.config.secrets import Secrets, secret_names
from assistant.config.settings import Model, Settings
from assistant.setup.prompts import ask_hidden
from assistant.setup.terminal import tell


class Draft:
    def __init__(self, home: Home) -> None:
        read_settings(home.config)  # for its errors, which name the key and the fix
        self.home = home
        self.document = tomlkit.parse(home.config.read_text(encoding="utf-8-sig"))
        self.new_secrets: dict[str, str] = {}

    @property
    def settings(self) -> Settings:
        return settings_from(self.document.unwrap(), self.home.root)

    @property
    def secrets(self) -> Secrets:
        models = self._models
        stored = Secrets.read(self.home.secrets, models)
        old = {name: value for name in secret_names(models) if (value := stored.get(name))}
        return Secrets(old | self.new_secrets, models)

    @property
    def _models(self) -> tuple[Model, ...]:
        """Read by themselves, because another section may be half filled in."""
        table = {"vault": "", "models": self.document.unwrap().get("models", ())}
        return settings_from(table, self.home.root).models

    def set(self, section: str, **values: object) -> None:
        if section not in self.document:
            self.document[section] = tomlkit.table()
        update(self.document[section], values)

    def ask_secret(self, name: str, question: str, *, optional: bool = False) -> str:
        known = self.secrets.get(name)
        hint = "; Enter keeps the present one" if known else "; Enter for none" if optional else ""
        while not (answer := ask_hidden(f"{question} (typing is hidden{hint}): ")):
            if known or optional:
                return known or ""
        if os.environ.get(name, answer) not in ("", answer):
            tell(f"  {name} is also set in this shell, and that one wins. Unset it afterwards.")
        self.new_secrets[name] = answer
        return answer

    def ask_token(self, name: str, question: str, *, optional: bool = False) -> str:
        """Unlike a password, it loses the spaces that were pasted along with it."""
        token = self.ask_secret(name, question, optional=optional).strip()
        if name in self.new_secrets:
            self.new_secrets[name] = token
        return token

    def save(self) -> None:
        """The secrets first: settings that name a server must not be there without them."""
        with _uninterrupted():
            if self.new_secrets:
                with _replacing(self.home.secrets) as file:
                    for name, value in self.new_secrets.items():
                        set_key(file, name, value)
            with _replacing(self.home.config) as file:
                file.write_text(self.document.as_string(), encoding="utf-8")


def update(table: MutableMapping[str, Any], values: dict[str, object]) -> None:
    """In place, which keeps the comments. None removes a key."""
    for key, value in values.items():
        if value is None:
            table.pop(key, None)
        elif table.get(key) != value:
            table[key] = value


@contextmanager
def _replacing(file: Path) -> Iterator[Path]:
    """Yields a copy, with mode 600, that takes the file's place when the block ends well."""
    file = file.resolve()
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".setup-") as folder:
        copy = Path(folder, file.name)
        copy.touch(mode=0o600)
        if file.exists():
            copy.write_text(file.read_text(encoding="utf-8-sig"), encoding="utf-8")
        yield copy
        with copy.open("rb") as written:
            os.fsync(written.fileno())
        copy.replace(file)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    stops = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
    before = signal.pthread_sigmask(signal.SIG_BLOCK, stops)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
