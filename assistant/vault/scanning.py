"""Going through the notes that steer us, among which a sync client may have left copies."""

from collections.abc import Iterator
from contextlib import contextmanager

from assistant.domain.errors import AssistantError, Unavailable
from assistant.vault.names import conflict_original
from assistant.vault.store import Vault
from calendars import CalendarError


def originals_in(vault: Vault, folder: str) -> list[str]:
    """A conflict copy is never a request, an event, a routine or a watch of its own."""
    return [path for path in vault.notes(folder) if not conflict_original(path)]


def copies_of(vault: Vault, note: str) -> list[str]:
    return [path for path in vault.beside(note) if conflict_original(path) == note]


@contextmanager
def noting_problem(problems: dict[str, str], path: str) -> Iterator[None]:
    """A broken note goes into `problems`, and the scan goes on. A disk's failure ends it."""
    try:
        yield
    except Unavailable:
        raise
    except (AssistantError, CalendarError) as error:
        problems[path] = str(error) if path in str(error) else f"{path}: {error}"
