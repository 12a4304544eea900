"""Running Whisper. Only a child process imports this, and it needs the extra `voice`."""

from pathlib import Path
from typing import Any

import av
import numpy
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps

from assistant.config.voice import Voice
from assistant.extras.voice.audio import Audio, Speech, check_length, damaged
from assistant.extras.voice.errors import NotSetUp
from assistant.extras.voice.weights import prepared

_RATE = 16_000
# Small models mistake the language of a few words, so another than the owner's must be this sure.
_SURE = 0.9


def transcribe(audio: Audio, voice: Voice, languages: tuple[str, ...], home: Path) -> Speech:
    samples = _decode(audio, voice.max_minutes)
    model, seconds = _load(voice, home), len(samples) / _RATE
    # Whisper invents words for silence and noise, so it hears only what a detector calls speech.
    if not (stretches := get_speech_timestamps(samples)):
        return Speech("", seconds)
    samples = numpy.concatenate([samples[each["start"] : each["end"]] for each in stretches])
    segments, _ = model.transcribe(
        samples,
        language=voice.language or _language(model, samples, languages),
        temperature=0,
        condition_on_previous_text=False,
    )
    return Speech("".join(segment.text for segment in segments), seconds)


def _decode(audio: Audio, max_minutes: float) -> Any:
    """Stops at the limit, whatever length the file claims."""
    resampler = av.AudioResampler(format="flt", layout="mono", rate=_RATE)
    pieces, count = [], 0
    try:
        with av.open(str(audio.file), format=audio.format, metadata_errors="ignore") as container:
            for frame in container.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray()[0])
                    count += piece.samples
                check_length(count / _RATE, max_minutes)
        return numpy.concatenate(pieces)
    except (av.FFmpegError, LookupError, ValueError):
        raise damaged() from None


def _load(voice: Voice, home: Path) -> Any:
    folder = prepared(voice.model_name, home)
    try:
        model = WhisperModel(str(folder), device="cpu", compute_type="int8")
    except (RuntimeError, ValueError) as error:
        fix = "Delete it to have it fetched again, or choose another voice.model."
        raise NotSetUp(f"The model in {folder} cannot be loaded ({error}).", fix=fix) from None
    if voice.language and voice.language not in model.supported_languages:
        cause = f"{voice.model_name} does not know the language “{voice.language}”."
        raise NotSetUp(cause, fix="Correct voice.language.")
    return model


def _language(model: Any, samples: Any, expected: tuple[str, ...]) -> str:
    if not model.model.is_multilingual:
        return "en"
    _, _, ranked = model.detect_language(samples)
    return str(next(code for code, chance in ranked if code in expected or chance > _SURE))
