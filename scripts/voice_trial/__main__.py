"""Prints word error rate, time and memory, and then puts recordings through the whole product."""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path
from statistics import median

import jiwer

from assistant.base.home import Home
from assistant.core.config import settings_from
from assistant.features.voice import VoiceSettings
from assistant.features.voice.audio import inspect, transcribe_locally
from scripts.voice_trial.sounds import hiss, speak

ERRANDS = "Buy lentils, and remind me at 6 about the oven."
SENTENCES = {
    "en-us": (
        ERRANDS,
        "Remind me tomorrow at 9 to call the dentist.",
        "Add renew the passport to my list.",
        "Research heat pumps for an old house and compare the prices.",
        "What did I write about the garden last summer?",
        "Remind me on Thursday to collect the parcel.",
        "Plan a weekend by the sea for the whole family.",
        "Draft a letter to the landlord about the broken window.",
        "Remember that I do not like early flights.",
        "Move the meeting with the bank to Friday afternoon.",
    ),
    "de": (
        "Erinnere mich morgen um 9 an den Müll.",
        "Milch und Brot kaufen.",
        "Plane ein Wochenende am Meer für die ganze Familie.",
        "Was habe ich letzten Sommer über den Garten geschrieben?",
    ),
}
_WORDS = jiwer.Compose(
    [jiwer.ToLowerCase(), jiwer.RemovePunctuation(), jiwer.ReduceToListOfListOfWords()]
)


def measure(model: str, folder: Path) -> None:
    settings = settings_from({"vault": "", "timezone": "UTC", "voice": {"model": model}})

    def hear(file: Path) -> tuple[str, float, float]:
        before = _cpu_seconds()
        speech = transcribe_locally(inspect(file, 10), settings, Home(folder))
        return speech.text.strip(), speech.seconds or 0, _cpu_seconds() - before

    formats = cycle((".m4a", ".webm", ".ogg"))
    for voice, sentences in SENTENCES.items():
        files = (speak(each, voice, folder / f"clip{next(formats)}") for each in sentences)
        texts, lengths, times = zip(*map(hear, files), strict=True)
        print(*(f"  {text}" for text in texts), sep="\n")
        if any(len(text) > 3 * len(said) for text, said in zip(texts, sentences, strict=True)):
            sys.exit("Whisper got stuck repeating itself.")
        rate = jiwer.wer(list(sentences), list(texts), _WORDS, _WORDS)
        print(
            f"{voice}: {rate:.0%} word errors in {len(' '.join(sentences).split())} words;"
            f" {median(times):.1f} s of CPU for {median(lengths):.1f} s of speech (medians)"
        )
    _, length, took = hear(speak(" ".join(SENTENCES["en-us"] * 2), "en-us", folder / "long.m4a"))
    print(f"{took:.1f} s of CPU for {length:.0f} s of speech")
    print(f"Peak memory, with any conversion: {_children().ru_maxrss / 1024:.0f} MB")


def journey(model: str, folder: Path) -> None:
    vault, home = folder / "Vault", folder / "home"

    def assistant(*arguments: str | Path) -> None:
        command = [sys.executable, "-m", "assistant", *arguments]
        environment = os.environ | {"ASSISTANT_HOME": str(home), "ANTHROPIC_API_KEY": ""}
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)

    assistant("init", vault)
    with (home / "config.toml").open("a") as settings:
        settings.write(f"\n[voice]\nmodel = '{model}'\n")
    (inbox := vault / "Inbox").mkdir(exist_ok=True)
    whole = speak(ERRANDS, "en-us", inbox / "errands.m4a").read_bytes()
    (inbox / "cut off.m4a").write_bytes(whole[: len(whole) // 2])
    hiss(0, 5, inbox / "silence.ogg")
    hiss(0.1, 5, inbox / "noise.webm")
    assistant("run", "--once", "--now", "2027-01-11T08:00")
    print(status := (vault / "Assistant/Status.md").read_text())
    expected = {"holds no speech": 2, "is damaged": 1, "To-do added": 1, "Reminder: ": 1}
    if missed := [words for words, count in expected.items() if status.count(words) != count]:
        sys.exit(f"Not as expected: {', '.join(missed)}")


def _cpu_seconds() -> float:
    return _children().ru_utime + _children().ru_stime


def _children() -> resource.struct_rusage:
    return resource.getrusage(resource.RUSAGE_CHILDREN)


if __name__ == "__main__":
    name = sys.argv[1] if len(sys.argv) > 1 else VoiceSettings().model_name
    with tempfile.TemporaryDirectory() as scratch:
        measure(name, Path(scratch))
        journey(name, Path(scratch))
