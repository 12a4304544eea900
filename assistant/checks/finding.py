"""What a check is, and what it finds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from assistant.context import Context


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "warning", "FAILED"]
    text: str


Check = Callable[[Context], Iterable[Finding]]
"""Yields nothing for a part that is off. An `AssistantError` that it raises is a failure."""


def fine(text: str) -> Finding:
    return Finding("ok", text)


def warning(cause: str, *, fix: str) -> Finding:
    return Finding("warning", f"{cause} {fix}")


def failure(cause: object) -> Finding:
    """The cause must name the fix too."""
    return Finding("FAILED", str(cause))
