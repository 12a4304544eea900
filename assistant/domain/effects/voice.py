"""Listening to recordings."""

from typing import ClassVar

from assistant.domain.effects import Chore
from assistant.domain.request import Matter


class Transcribe(Chore):
    """Only triage assigns this. Its outcome sends the request back there, as words."""

    secrets: ClassVar[tuple[str, ...]] = ("VOICE_API_KEY",)
    kind: str = "transcribe"
    recordings: tuple[Matter, ...]
