"""The kinds of value that a setting can have."""

from datetime import time
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
)

from assistant.domain.value import Value


def _beside_settings(path: Path, info: ValidationInfo) -> Path:
    folder: Path = info.context or Path()
    return folder / path.expanduser()


def _inside_vault(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or path.startswith("/") or any(part.startswith(".") for part in parts):
        raise ValueError('give a path inside the vault, such as "Notes/Inbox.md"')
    return "/".join(parts)


def _note(path: str) -> str:
    return path if path.endswith(".md") else f"{path}.md"


def _address(address: str) -> str:
    local, _, domain = address.strip().partition("@")
    if not local or not domain or any(mark in local + domain for mark in " <>,@"):
        raise ValueError('give one bare address, such as "me@example.org"')
    return address.strip()


def _url(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("give an address that starts with https:// or http://")
    return url.rstrip("/")


def _time_of_day(value: Any) -> Any:
    return value.strip().zfill(5) if isinstance(value, str) else value


def read_span(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    ends = value.replace("–", "-").split("-")
    if value and len(ends) != 2:
        raise ValueError('give two times, such as "22:00-07:00", or "" for none')
    return ends if value else None


def machine_zone() -> str:
    import tzlocal

    return tzlocal.get_localzone_name() or "UTC"


LocalPath = Annotated[Path, AfterValidator(_beside_settings)]
Folder = Annotated[str, AfterValidator(_inside_vault)]
Note = Annotated[Folder, AfterValidator(_note)]
Address = Annotated[str, AfterValidator(_address)]
Url = Annotated[str, AfterValidator(_url)]
Port = Annotated[int, Field(ge=1, le=65535)]
Command = Annotated[tuple[str, ...], Field(min_length=1)]
TimeOfDay = Annotated[time, BeforeValidator(_time_of_day)]
Security = Literal["tls", "starttls"]
Role = Literal["main", "research"]


class Section(Value):
    model_config = ConfigDict(allow_inf_nan=False)
