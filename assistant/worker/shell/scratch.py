"""The scratch folder, seen from outside. A link in it may point anywhere, so none is followed."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from assistant.domain.wording import code_block

_SHOWN_BYTES = 40_000
_NAMED_FILES = 20
_BLOCK_BYTES = 4096
_LITTER = re.compile(r"(^|/)(\.|__pycache__/|node_modules/)")


def size(folder: Path) -> int:
    return sum(max(found.st_size, _BLOCK_BYTES) for _, found in _entries(folder))


def show(folder: Path) -> str:
    """Markdown for the owner: where the files are, and the text of those that fit."""
    files = sorted(
        (found.st_size, name)
        for path, found in _entries(folder)
        if stat.S_ISREG(found.st_mode) and not _LITTER.search(name := str(path.relative_to(folder)))
    )
    if not files:
        return ""
    parts, room = ["## Files", f"The files are in `{folder}`."], _SHOWN_BYTES
    for length, name in files[:_NAMED_FILES]:
        text = _text(folder / name) if length <= room else None
        room -= length if text else 0
        label = re.sub(r"[^\w ./+-]", "?", name)
        parts.append(
            f"`{label}`\n\n{_as_code(text, name)}" if text else f"`{label}`, {length:,} bytes"
        )
    if len(files) > _NAMED_FILES:
        parts.append(f"And {len(files) - _NAMED_FILES} more.")
    return "\n\n".join(parts)


def _entries(folder: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """A running command may take away what was just listed."""
    folders = [folder]
    while folders:
        with suppress(OSError):
            for path in folders.pop().iterdir():
                with suppress(OSError):
                    found = path.lstat()
                    folders += [path] if stat.S_ISDIR(found.st_mode) else []
                    yield path, found


def _text(file: Path) -> str | None:
    try:
        text = file.read_bytes().decode()
    except (OSError, UnicodeError):
        return None
    return None if "\0" in text else text


def _as_code(text: str, name: str) -> str:
    suffix = Path(name).suffix[1:]
    return code_block(text.rstrip(), suffix if suffix.isalnum() else "text")
