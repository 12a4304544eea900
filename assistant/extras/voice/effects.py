"""Listening to recordings."""

from assistant.domain.effect import Chore
from assistant.domain.request import Matter


class Transcribe(Chore):
    """Only triage assigns this. Its outcome sends the request back there, as words."""

    done_in = "voice"
    secrets = ("VOICE_API_KEY",)

    kind: str = "transcribe"
    recordings: tuple[Matter, ...]
