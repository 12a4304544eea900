"""Getting llama.cpp and the model. Each is fetched once."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def llama_server(cache: Path) -> Path:
    if on_path := shutil.which("llama-server"):
        return Path(on_path)
    prefix = cache / "llama"
    program = prefix / "bin/llama-server"
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit("Put llama.cpp's llama-server on PATH, or micromamba, which can fetch it.")
        print(f"Installing llama.cpp into {prefix}.", flush=True)
        source = ["--override-channels", "--channel", "conda-forge", "llama.cpp=*=cpu*"]
        _run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *source)
    return program


def weights(cache: Path, name: str) -> Path:
    file = cache / f"{name}.gguf"
    if not file.exists():
        print(f"Downloading {name} and converting it to {file}.", flush=True)
        _run(_converter_python(cache), HERE / "convert.py", f"HuggingFaceTB/{name}", file)
    return file


def _converter_python(cache: Path) -> Path:
    """An environment of its own keeps numpy and the hub's client out of the product's."""
    python = cache / "venv/bin/python"
    _run(sys.executable, "-m", "venv", cache / "venv")
    _run(python, "-m", "pip", "install", "--quiet", "--requirement", HERE / "requirements.txt")
    return python


def _run(*command: str | Path) -> None:
    subprocess.run(list(map(str, command)), check=True)
