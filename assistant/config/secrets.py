"""Keys and passwords, and keeping them out of everything that we write."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from dotenv import dotenv_values

from assistant.config.home import Home
from assistant.config.settings import CHANNELS, Model, Settings
from assistant.domain.errors import UsageError
from assistant.domain.fingerprint import Fingerprint

WORKER_SECRETS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "BRAVE_API_KEY")
SECRETS = (
    *WORKER_SECRETS,
    *(name for channel in CHANNELS.values() for name in channel.secrets),
    "FEED_PASSWORD",
    "WEBDAV_PASSWORD",
    "CALFEED_TOKEN",
    "VOICE_API_KEY",
    "FEEDBIN_PASSWORD",
)

# Blanking a shorter value would garble ordinary words, and show what the value is.
_SHORTEST_REDACTED = 6
# A word, or what may be part of a number, a date or a hash.
_ORDINARY = re.compile(r"[^\W\d_]{,11}|[\W\d_T]{,19}|[\da-f]{,11}")
_TELLING_BYTES = 8192


def secret_names(models: Sequence[Model]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*SECRETS, *_model_keys(models))))


def _model_keys(models: Sequence[Model]) -> list[str]:
    return [model.key for model in models if model.key]


class Secrets:
    def __init__(
        self, values: Mapping[str, str], models: Sequence[Model] = (), names: str = ""
    ) -> None:
        """`names` holds the paths, addresses and other names that we store."""
        self._values = dict(values)
        self._models = models
        by_length = sorted(self._values.items(), key=lambda pair: -len(pair[1]))
        self.blanked = {name: v for name, v in by_length if len(v) >= _SHORTEST_REDACTED}
        """Those that are long enough. The longest comes first, as it may hold another."""
        self.distinct = {
            name: value
            for name, value in self.blanked.items()
            if not (_ORDINARY.fullmatch(value) or value in names)
        }
        """Those of them that cannot stand by chance in what code has written."""

    @classmethod
    def of(cls, home: Home, settings: Settings) -> "Secrets":
        addresses = (settings.mail.address, *settings.mail.owners) if settings.mail else ()
        places = (home.root, settings.vault, settings.timezone, *vars(settings.paths).values())
        names = " ".join(map(str, ("@vault-assistant", *places, *addresses)))
        return cls.read(home.secrets, settings.models, names)

    @classmethod
    def read(cls, file: Path, models: Sequence[Model] = (), names: str = "") -> "Secrets":
        """Ours, and those that `models` name. The environment wins over the file."""
        try:
            if file.exists() and file.stat().st_mode & 0o077:
                file.chmod(0o600)
            stored = dotenv_values(file, interpolate=False, encoding="utf-8-sig")
        except (OSError, UnicodeError) as error:
            raise UsageError(
                f"{file} cannot be read ({type(error).__name__}).",
                fix="It must be yours, saved as UTF-8, with one NAME=value on each line.",
            ) from None
        found = {name: os.environ.get(name) or stored.get(name) for name in secret_names(models)}
        return cls({name: value for name, value in found.items() if value}, models, names)

    def get(self, name: str) -> str | None:
        return self._values.get(name)

    def for_worker(self, *also: str) -> dict[str, str]:
        names = (*WORKER_SECRETS, *_model_keys(self._models), *also)
        return {name: self._values[name] for name in names if name in self._values}

    def fingerprints(self) -> tuple[Fingerprint, ...]:
        return tuple(Fingerprint.of(*pair) for pair in self.blanked.items())

    def redact(self, text: str) -> str:
        for name, value in self.blanked.items():
            text = text.replace(value, f"[{name}]")
        return text

    def redact_stored(self, text: str) -> str:
        """For text that may be JSON, in which a weak password could be a key or a number."""
        for name, value in self.distinct.items():
            for spelling in spellings(value):
                text = text.replace(spelling, f"[{name}]")
        return text

    def redact_file(self, file: Path) -> bool:
        """Returns whether it held one. Only text is changed, in whichever 8-bit encoding."""
        if not self.blanked or file.is_symlink() or not file.is_file():
            return False
        with suppress(FileNotFoundError), file.open("r+b") as stream:
            start = stream.read(_TELLING_BYTES)
            if b"\0" in start or start.startswith(b"%PDF"):
                return False
            text = (start + stream.read()).decode(errors="surrogateescape")
            if (blanked := self.redact_stored(text)) != text:
                stream.seek(0)
                stream.write(blanked.encode(errors="surrogateescape"))
                stream.truncate()
                return True
        return False


def spellings(value: str) -> list[str]:
    """As it is, and as it stands inside a JSON string."""
    escaped = (json.dumps(value, ensure_ascii=ascii)[1:-1] for ascii in (True, False))
    return list(dict.fromkeys([*escaped, value]))
