"""What has become private since a backup stays so when that is restored."""

from contextlib import suppress

import tomlkit

from assistant.config.home import Home
from assistant.config.reading import read_settings
from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.vault.private_places import PRIVATE_PLACES, Places


def keep_private(home: Home, staged: Home, settings: Settings) -> list[str]:
    """Returns the entries that it added to the backup's `private_folders`."""
    _merge_places(home, staged)
    present: tuple[str, ...] = ()
    with suppress(AssistantError):
        present = read_settings(home.config).recall.private_folders
    added = [entry for entry in present if entry not in settings.recall.private_folders]
    if added:
        document = tomlkit.parse(staged.config.read_text(encoding="utf-8-sig"))
        document.setdefault("recall", {})
        document["recall"]["private_folders"] = [*settings.recall.private_folders, *added]
        staged.config.write_text(document.as_string(), encoding="utf-8")
    return added


def _merge_places(home: Home, staged: Home) -> None:
    """What only the present record knows as public is looked at anew."""
    if not all((each.root / PRIVATE_PLACES).exists() for each in (home, staged)):
        return
    with suppress(AssistantError):
        private = {path: p for path, p in Places(home).all().items() if p.state != "public"}
        Places(staged).change({}, private)
