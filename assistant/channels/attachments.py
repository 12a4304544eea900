"""Keeping the files that came with a request."""

import hashlib
import mimetypes
import os
from pathlib import Path


def store(content: bytes, media_type: str, folder: Path) -> Path:
    """Named by content, so that no sender chooses a path and a repeat stores nothing new."""
    name = hashlib.sha256(content).hexdigest()[:32]
    folder.mkdir(exist_ok=True)
    # A worker may be reading the earlier copy.
    with (partial := folder / f".{name}.partial").open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    return partial.replace(folder / f"{name}{mimetypes.guess_extension(media_type) or ''}")
