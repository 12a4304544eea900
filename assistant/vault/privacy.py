"""Which notes no model may see."""

import re
from contextlib import suppress

from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.vault.names import conflict_original
from assistant.vault.places import lies_in
from assistant.vault.store import Vault

# Not read as YAML: a note stays private while its properties are broken or half written.
_PROPERTIES = re.compile(r"\A\ufeff?\s*---[ \t]*[\r\n](.*?)(?:[\r\n]---|\Z)", re.DOTALL)
_PRIVATE = re.compile(
    r"""(?:^|[\r{,])[ \t]*["']?private["']?[ \t]*:(?![ \t]*["']?(?:false|no|nein|off|0)\b)""",
    re.IGNORECASE | re.MULTILINE,
)


def is_private(settings: Settings, path: str) -> bool:
    """By its folder or its `private` property. A conflict copy is as private as its original."""
    vault = Vault(settings.vault)
    if lies_in(vault, path, settings.recall.private_folders):
        return True
    notes = {path, conflict_original(path) or path} if path.lower().endswith(".md") else ()
    return any(_says_private(vault, note) for note in notes)


def _says_private(vault: Vault, path: str) -> bool:
    with suppress(AssistantError):  # What cannot be read reaches no model anyway.
        properties = _PROPERTIES.match(vault.read(path) or "")
        return bool(properties and _PRIVATE.search(properties[1]))
    return False
