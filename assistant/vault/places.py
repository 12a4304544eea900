"""Where a path really leads, whatever its letter case and the links on its way."""

import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from assistant.config.settings import Paths
from assistant.domain.errors import AssistantError
from assistant.vault.changes import is_under
from assistant.vault.lookalikes import is_named_after, looks_like_copy
from assistant.vault.names import conflict_original
from assistant.vault.store import Vault

_OUR_FOLDER = "Assistant"


def real_path(vault: Vault, path: str) -> str:
    return vault.path(path).relative_to(vault.path("")).as_posix()


def lies_in(vault: Vault, path: str, places: Iterable[str]) -> bool:
    """Whether it is one of these notes, a conflict copy of one, or below one of these folders."""
    names = names_of(vault, path)
    return any(is_under(n, p) for place in places for p in names_of(vault, place) for n in names)


def is_digest(paths: Paths, path: str) -> bool:
    """Status, Today and the log, which quote what stands elsewhere."""
    name = folded(conflict_original(path) or path)
    return any(is_under(name, folded(place)) for place in (paths.status, paths.today, paths.log))


def require_owners_note(vault: Vault, paths: Paths, path: str) -> None:
    """General writes reach no note that gives orders or that has a writer of its own."""
    if not real_path(vault, path).lower().endswith(".md"):
        raise AssistantError(f"{path} is not a note.")
    if _may_be_merged(vault, paths, real_path(vault, path)):
        raise AssistantError(f"{path} would pass for a copy that sync made.", fix="Name another.")
    if lies_in(vault, path, [_OUR_FOLDER, *vars(paths).values()]):
        raise AssistantError(
            f"{path} is among the assistant's own notes, and not written this way."
        )


def spelled_as_in(vault: Vault, path: str) -> str:
    """With the letter case of the folders and notes that exist. A phone cannot hold both."""
    spelled = ""
    for part in path.split("/"):
        wanted = f"{spelled}/{part}".lstrip("/")
        alike = [name for name in vault.beside(wanted) if folded(name) == folded(wanted)]
        spelled = alike[0] if alike and wanted not in alike else wanted
    return spelled


def _may_be_merged(vault: Vault, paths: Paths, path: str) -> bool:
    """What a new note of such a name will hold is not known yet."""
    return any(
        is_named_after(path, note) and (not vault.read(path) or looks_like_copy(vault, path, note))
        for note in (paths.inbox, paths.todo)
    )


def names_of(vault: Vault, path: str) -> set[str]:
    names = {path}
    with suppress(AssistantError):
        names.add(real_path(vault, path))
    return {folded(conflict_original(name) or name) for name in names}


def folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).replace("\N{NO-BREAK SPACE}", " ").casefold()
