"""Which notes there are, and whether one has changed. It is leaner than `Vault`, for speed."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from assistant.domain.wording import storable

Signature = int
"""Changes when its document does."""


def scan(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, Signature]]:
    entries = []
    with suppress(OSError), os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        if not is_visible(entry.name):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from scan(entry.path, f"{prefix}{entry.name}/")
        elif is_note(entry.name) and (signature := signature_of(entry)) is not None:
            yield prefix + entry.name, signature


def signature_of(file: Path | os.DirEntry[str]) -> Signature | None:
    """None if it is gone."""
    try:
        status = file.stat()
    except OSError:
        return None
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def is_visible(name: str) -> bool:
    """A name in another encoding can be neither stored nor linked."""
    return name[0] != "." and (name.isascii() or name == storable(name))


def is_note(name: str) -> bool:
    return name[-3:].lower() == ".md"
