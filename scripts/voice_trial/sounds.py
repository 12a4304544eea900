"""Recordings in the formats that phones make."""

import subprocess
from pathlib import Path

import av
import numpy

_CODECS = {".m4a": "aac", ".webm": "libopus", ".ogg": "libopus"}
_RATE = 48_000


def speak(words: str, voice: str, file: Path) -> Path:
    wav = file.with_name(f".{file.stem}.wav")
    subprocess.run(["espeak-ng", "-v", voice, "-s", "150", "-w", wav, words], check=True)
    with av.open(wav) as source:
        _encode(source.decode(audio=0), file)
    wav.unlink()
    return file


def hiss(loudness: float, seconds: int, file: Path) -> Path:
    samples = numpy.random.default_rng(7).normal(0, loudness, (1, _RATE * seconds))
    frame = av.AudioFrame.from_ndarray(samples.astype("float32"), format="flt", layout="mono")
    frame.sample_rate = _RATE
    _encode([frame], file)
    return file


def _encode(frames, file: Path) -> None:
    with av.open(file, "w") as target:
        stream = target.add_stream(_CODECS[file.suffix], rate=_RATE, layout="mono")
        stream.bit_rate = 48_000
        for frame in [*frames, None]:
            target.mux(stream.encode(frame))
