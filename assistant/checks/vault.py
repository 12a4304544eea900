"""The vault's folder, and the notes that the assistant works with."""

import tempfile
from collections.abc import Iterator

from assistant.checks.finding import Finding, failure, fine, warning
from assistant.context import Context
from assistant.domain.errors import AssistantError
from assistant.domain.wording import show_count


def folder(context: Context) -> Iterator[Finding]:
    root = context.vault.root
    try:
        context.vault.require_content()
        # Sync clients ignore a name that starts with a dot.
        with tempfile.NamedTemporaryFile(dir=root, prefix=".doctor-", buffering=0) as probe:
            probe.write(b".")
    except OSError as error:
        yield failure(f"{root} cannot be written: {error.strerror}. Check its owner and the disk.")
    else:
        yield fine(f"{root} can be written.")


def notes(context: Context) -> Iterator[Finding]:
    vault, paths = context.vault, context.settings.paths
    if not vault.root.is_dir():
        return
    ours = [path for path in vars(paths).values() if path.endswith(".md")]
    ours += vault.notes(paths.inbox_folder)
    readable = 0
    for path in ours:
        try:
            readable += vault.read(path) is not None
        except AssistantError as error:
            yield failure(error)
    if not vault.signature(paths.inbox):
        yield warning(f"There is no {paths.inbox}.", fix="Create it, or correct paths.inbox.")
    if readable:
        yield fine(f"Read {show_count(readable, 'note')} that the assistant works with.")
