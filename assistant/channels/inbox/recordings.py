"""Recordings that were dropped into the inbox folder as files."""

import hashlib
from contextlib import suppress

from assistant.channels.attachments import store
from assistant.channels.inbox.reading import inbox_notes, read_note
from assistant.context import Context
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.recordings import IN_VAULT, MAX_RECORDING_BYTES, names_recording
from assistant.domain.request import Matter
from assistant.vault.links import embedded_recordings, resolve

# Only this much is hashed: every start reads every file, and recordings differ long before it.
_TELLING_BYTES = 2**18


def dropped_recordings(context: Context) -> list[str]:
    files = context.vault.files(context.settings.paths.inbox_folder)
    return [path for path in files if names_recording(path)]


def identity_of(context: Context, path: str) -> str:
    """What the ledger knows it by, under any name. Empty while the file is."""
    size, start = _read(context, path, _TELLING_BYTES)
    return f"recording {size} {hashlib.sha256(start).hexdigest()}" if size else ""


def as_matter(context: Context, path: str) -> Matter:
    """A copy, because the request may wait for longer than the file stays."""
    size, content = _read(context, path, MAX_RECORDING_BYTES)
    file = context.vault.path(path)
    if size <= MAX_RECORDING_BYTES:
        file = store(content, IN_VAULT, context.home.attachments)
    return Matter(name=path, media_type=IN_VAULT, file=str(file), own=True)


def embedded_files(context: Context, text: str) -> list[str]:
    paths = (resolve(context.vault, target) for target in embedded_recordings(text))
    return [path for path in paths if path]


def is_embedded(context: Context, path: str) -> bool:
    """Obsidian may keep a note's attachments beside it. Such a file is no request of its own."""
    for note in inbox_notes(context):
        with suppress(AssistantError):
            if path in embedded_files(context, read_note(context.vault, note)):
                return True
    return False


def _read(context: Context, path: str, most: int) -> tuple[int, bytes]:
    file = context.vault.path(path)
    try:
        with file.open("rb") as stream:
            return file.stat().st_size, stream.read(most)
    except OSError as error:
        raise Unavailable(f"{path} cannot be read ({error.strerror}).") from None
