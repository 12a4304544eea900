"""Which notes have a history."""

from contextlib import suppress

from assistant.config.settings import Paths
from assistant.domain.value import Value
from assistant.vault.changes import is_under
from assistant.vault.names import conflict_original
from assistant.vault.store import UnreadableNote, Vault

Notes = dict[str, str | None]
"""Texts by their path in the vault. None is the same as no entry."""


class NoteChange(Value):
    """A text of None: the note does not exist."""

    path: str
    before: str | None
    after: str | None


def places(paths: Paths) -> tuple[str, ...]:
    return paths.instructions, paths.skills, paths.routines


def is_versioned(paths: Paths, path: str) -> bool:
    """A path that came from the remote may be anything."""
    return (
        any(is_under(path, place) for place in places(paths))
        and path.lower().endswith(".md")
        and path.replace("\N{NO-BREAK SPACE}", " ").isprintable()
        and all(part and not part.startswith(".") for part in path.split("/"))
        and not conflict_original(path)
    )


def read_notes(vault: Vault, paths: Paths) -> tuple[Notes, set[str]]:
    """Those that can be read, and the paths of the others."""
    found = {paths.instructions, *vault.notes(paths.skills), *vault.notes(paths.routines)}
    versioned = sorted(path for path in found if is_versioned(paths, path))
    notes: Notes = {}
    for path in versioned:
        with suppress(UnreadableNote):
            notes[path] = vault.read(path)
    return notes, set(versioned) - notes.keys()


def differences(before: Notes, after: Notes) -> tuple[NoteChange, ...]:
    return tuple(
        NoteChange(path=path, before=before.get(path), after=after.get(path))
        for path in sorted(before.keys() | after.keys())
        if before.get(path) != after.get(path)
    )


def in_words(changes: tuple[NoteChange, ...]) -> str:
    """Such as "changed Instructions, added research"."""
    parts = [f"{_verb(change)} {short_name(change.path)}" for change in changes[:3]]
    more = len(changes) - len(parts)
    return ", ".join(parts) + (f" and {more} more" if more else "")


def short_name(path: str) -> str:
    folder, _, name = path[: -len(".md")].rpartition("/")
    return f"the skill {folder.rpartition('/')[2]}" if name.casefold() == "skill" else name


def _verb(change: NoteChange) -> str:
    return "added" if change.before is None else "deleted" if change.after is None else "changed"
