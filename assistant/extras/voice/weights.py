"""Finding a Whisper model, and keeping it in the form that CTranslate2 runs."""

import shutil
from pathlib import Path

import platformdirs
from huggingface_hub import snapshot_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError

from assistant.domain.digest import digest
from assistant.domain.errors import Unavailable
from assistant.extras.voice.conversion import convert
from assistant.extras.voice.errors import NotSetUp

_READY, _ORIGINAL = "model.bin", "model.safetensors"
_FIX = "Set voice.model to a name such as openai/whisper-base, or to a folder that holds one."


def prepared(model: str, home: Path) -> Path:
    """Only the first call for a model needs the network. The caller holds the lock."""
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
            convert(source, draft)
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
