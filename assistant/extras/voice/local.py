"""Transcribing on this machine. Whisper runs in a child, which gives its memory back."""

import pickle
import subprocess
import sys
from importlib.util import find_spec

from assistant.config.environment import child_environment
from assistant.config.home import Home
from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.extras.voice.audio import Audio, Speech
from assistant.extras.voice.errors import NotSetUp

_NO_TELEMETRY = {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}


def transcribe(audio: Audio, settings: Settings, home: Home) -> Speech:
    """One at a time, for a small machine's sake. The first call fetches the model."""
    if not find_spec("faster_whisper"):
        raise NotSetUp(
            "Whisper is not installed.", fix="Run `scripts/install voice`, or set voice.base_url."
        )
    with home.lock("voice", wait=True):
        # It stays in our process group, and so ends with a worker that is cancelled.
        child = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.whisper"],
            input=pickle.dumps((audio, settings.voice, settings.languages, home.root)),
            capture_output=True,
            env=child_environment() | _NO_TELEMETRY,
            check=False,
        )
    if child.returncode:
        last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = f"Whisper stopped ({last_words[:200] or f'status {child.returncode}'})."
        raise AssistantError(cause, fix="If memory ran out, choose a smaller voice.model.")
    result: Speech | AssistantError = pickle.loads(child.stdout)
    if isinstance(result, AssistantError):
        raise result
    return result
