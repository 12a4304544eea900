"""What the settings and a note's own properties say about its privacy."""

import re

from assistant.config.settings import Settings
from assistant.vault.places import folded, names_of
from assistant.vault.store import Vault

# Not read as YAML: a note stays private while its properties are broken or half written.
_PROPERTIES = re.compile(r"\A\ufeff?\s*---[ \t]*[\r\n](.*?)(?:[\r\n]---|\Z)", re.DOTALL)
_PRIVATE = re.compile(
    r"""(?:^|[\r{,])[ \t]*["']?private["']?[ \t]*:([ \t]*["']?(?:false|no|nein|off|0)\b)?""",
    re.IGNORECASE | re.MULTILINE,
)


def says_private(text: str) -> bool | None:
    """None if the note has no such property."""
    properties = _PROPERTIES.match(text)
    denials = _PRIVATE.findall(properties[1]) if properties else []
    return not all(denials) if denials else None


class Entries:
    """Those of `private_folders`. Each covers that path wherever it stands, in any letter case."""

    def __init__(self, settings: Settings) -> None:
        vault = Vault(settings.vault)
        prefix = f"{str(settings.vault).strip('/')}/"
        self._entries = {
            f"/{name}/": entry
            for entry in settings.recall.private_folders
            for name in names_of(vault, entry.removeprefix(prefix))
        }

    def covering(self, path: str) -> list[tuple[str, str]]:
        """Each entry with the folder that it names on this path."""
        whole, parts = f"/{folded(path)}/", path.split("/")
        return [
            (entry, "/".join(parts[: whole.count("/", 1, at + len(name))]) + "/")
            for name, entry in self._entries.items()
            if (at := whole.find(name)) >= 0
        ]
