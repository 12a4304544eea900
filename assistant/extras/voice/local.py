"""Transcribing on this machine. Whisper runs in a child, which gives its memory back."""

import os
from functools import partial
from importlib.util import find_spec

from assistant import apart
from assistant.config.home import Home
from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.domain.wording import shorten
from assistant.extras.voice.audio import Audio, Speech
from assistant.extras.voice.errors import NotSetUp


def transcribe(audio: Audio, settings: Settings, home: Home) -> Speech:
    """One at a time, for a small machine's sake. The first call fetches the model."""
    if not find_spec("faster_whisper"):
        raise NotSetUp(
            "Whisper is not installed.", fix="Run `scripts/install voice`, or set voice.base_url."
        )
    with home.lock("voice", wait=True):
        try:
            # Not detached, so that it ends with a worker that is cancelled.
            return apart.call(partial(_listen, audio, settings, home), seconds=None, detached=False)
        except AssistantError:
            raise
        except Exception as error:
            raise AssistantError(
                f"Whisper stopped ({shorten(str(error) or repr(error), 200)}).",
                fix="If memory ran out, choose a smaller voice.model.",
            ) from None


def _listen(audio: Audio, settings: Settings, home: Home) -> Speech:
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    from assistant.extras.voice import whisper

    assert settings.voice
    return whisper.transcribe(audio, settings.voice, settings.languages, home.root)
