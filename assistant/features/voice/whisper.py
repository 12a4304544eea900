"""Running Whisper. Only a child process imports this, and it needs the extra `voice`."""

import json
import shutil
from pathlib import Path
from typing import Any

import av
import numpy
import platformdirs
from ctranslate2.specs import WhisperSpec
from faster_whisper import WhisperModel
from faster_whisper.vad import get_speech_timestamps
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from safetensors import safe_open
from tokenizers import Tokenizer

from assistant.base.errors import Unavailable
from assistant.base.home import Home
from assistant.base.settings import Settings
from assistant.base.text import digest
from assistant.features.voice import VoiceSettings
from assistant.features.voice.audio import Audio, Damaged, NotSetUp, Speech, check_length

_READY, _ORIGINAL = "model.bin", "model.safetensors"
_FIX = "Set voice.model to a name such as openai/whisper-base, or to a folder that holds one."
_RATE = 16_000
# Small models mistake the language of a few words. One that is not the owner's must be this likely.
_SURE = 0.9


def transcribe(audio: Audio, settings: Settings, home: Home) -> Speech:
    """The caller holds the home's lock for voice."""
    voice = settings.get(VoiceSettings)
    samples = _decode(audio, voice.max_minutes)
    model, seconds = _load(voice, home.root), len(samples) / _RATE
    # Whisper invents words for silence and noise, so it hears only what a detector calls speech.
    if not (stretches := get_speech_timestamps(samples)):
        return Speech("", seconds)
    samples = numpy.concatenate([samples[each["start"] : each["end"]] for each in stretches])
    segments, _ = model.transcribe(
        samples,
        language=voice.language or _language(model, samples, settings.languages),
        # Whisper takes the next one only if it was unsure, or got stuck repeating itself.
        temperature=(0, 0.4, 0.8),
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
        raise Damaged from None


def _load(voice: VoiceSettings, home: Path) -> Any:
    folder = _prepared(voice.model_name, home)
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


def _prepared(model: str, home: Path) -> Path:
    """The model's folder, as CTranslate2 runs it. Only the first call needs the network."""
    local = home / Path(model).expanduser()
    if _holds(local, _READY):
        return local
    name = f"{local.name}-{digest(str(local) if local.is_dir() else model, 8)}"
    kept = platformdirs.user_cache_path("vault-assistant") / "whisper" / name
    if _holds(kept, _READY):
        return kept
    download, draft = kept.with_name(f".{name}.download"), kept.with_name(f".{name}.draft")
    source = local if local.is_dir() else _download(model, download)
    if _holds(source, _ORIGINAL):
        try:
            _convert(source, draft)
        except Exception as error:  # Any model at all may have been named.
            raise NotSetUp(f"{model} cannot be converted ({error!r}).", fix=_FIX) from None
    elif not _holds(source, _READY):
        raise NotSetUp(f"{model} lacks tokenizer.json, or {_ORIGINAL} and {_READY}.", fix=_FIX)
    shutil.rmtree(kept, ignore_errors=True)
    (draft if _holds(source, _ORIGINAL) else download).rename(kept)
    shutil.rmtree(download, ignore_errors=True)
    return kept


def _holds(folder: Path, weights: str) -> bool:
    return (folder / weights).is_file() and (folder / "tokenizer.json").is_file()


def _download(model: str, folder: Path) -> Path:
    wanted = ["*.json", "vocabulary.*", _READY, _ORIGINAL]
    try:
        snapshot_download(model, local_dir=folder, allow_patterns=wanted, token=False)
    except (HFValidationError, RepositoryNotFoundError):
        raise NotSetUp(f"{model} is no folder, and no model on the hub.", fix=_FIX) from None
    except Exception as error:  # The client passes on whatever its transport raises.
        cause = f"{model} could not be downloaded ({type(error).__name__})."
        raise Unavailable(cause, fix="Check the network, the free space and voice.model.") from None
    return folder


def _convert(source: Path, target: Path) -> None:
    """Turns Whisper as OpenAI publishes it into CTranslate2's 8-bit form.

    CTranslate2's own converter needs PyTorch and Transformers, which are too much for a Raspberry
    Pi. All that it does for this model is to rename and join tensors.
    """
    shape = json.loads((source / "config.json").read_bytes())
    generation = json.loads((source / "generation_config.json").read_bytes())
    spec = WhisperSpec(
        *(shape["encoder_layers"], shape["encoder_attention_heads"]),
        *(shape["decoder_layers"], shape["decoder_attention_heads"]),
    )
    with safe_open(source / "model.safetensors", "numpy") as tensors:
        _Filler(tensors).whisper(spec)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.register_vocabulary(_vocabulary(source, shape["vocab_size"]))
    spec.validate()
    spec.optimize("int8")
    target.mkdir(parents=True, exist_ok=True)
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        (target / name).write_bytes((source / name).read_bytes())


def _vocabulary(source: Path, size: int) -> list[str]:
    """Older tokenizers leave out the last tokens, which are timestamps 20 ms apart."""
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    timestamps = [f"<|{step / 50:.2f}|>" for step in range(size - len(ids))]
    return [*sorted(ids, key=ids.get), *timestamps]


class _Filler:
    def __init__(self, tensors: Any) -> None:
        self._tensors = tensors

    def whisper(self, spec: Any) -> None:
        self._affine(spec.encoder.conv1, "encoder.conv1")
        self._affine(spec.encoder.conv2, "encoder.conv2")
        spec.decoder.embeddings.weight = self._get("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = spec.decoder.embeddings.weight
        for half, name in ((spec.encoder, "encoder"), (spec.decoder, "decoder")):
            half.position_encodings.encodings = self._get(f"{name}.embed_positions.weight")
            self._norm(half.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(half.layer):
                self._layer(layer, f"{name}.layers.{number}")

    def _layer(self, spec: Any, name: str) -> None:
        self._attention(spec.self_attention, f"{name}.self_attn", "qkv")
        if name.startswith("decoder"):
            self._attention(spec.attention, f"{name}.encoder_attn", "q", "kv")
        self._affine(spec.ffn.linear_0, f"{name}.fc1")
        self._affine(spec.ffn.linear_1, f"{name}.fc2")
        self._norm(spec.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, spec: Any, name: str, *groups: str) -> None:
        """Each group of projections becomes one matrix. Keys have no bias."""
        for linear, group in zip(spec.linear, groups, strict=False):
            weights = [self._get(f"{name}.{part}_proj.weight") for part in group]
            none = numpy.zeros(len(weights[0]), "float32")
            biases = [none if p == "k" else self._get(f"{name}.{p}_proj.bias") for p in group]
            linear.weight, linear.bias = numpy.concatenate(weights), numpy.concatenate(biases)
        self._affine(spec.linear[-1], f"{name}.out_proj")
        self._norm(spec.layer_norm, f"{name}_layer_norm")

    def _affine(self, spec: Any, name: str) -> None:
        spec.weight, spec.bias = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Any:
        return self._tensors.get_tensor(f"model.{name}").astype("float32", copy=False)
