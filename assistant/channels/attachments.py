"""Keeping the files that came with a request."""

import hashlib
from pathlib import Path

from assistant.vault import swap


def store(content: bytes, media_type: str, folder: Path) -> Path:
    """Named by content, so that no sender chooses a path and a repeat stores nothing new."""
    import mimetypes  # not above: a daemon that gets no file has no use for its tables

    name = hashlib.sha256(content).hexdigest()[:32]
    file = folder / f"{name}{mimetypes.guess_extension(media_type) or ''}"
    folder.mkdir(exist_ok=True)
    if not swap.create(file, content):
        file.touch()  # pruning goes by its age until the request is committed
    return file
