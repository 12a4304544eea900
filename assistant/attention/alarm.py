"""Saying on Status.md that the ledger cannot be used. Every other word there comes out of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from assistant.config.settings import Settings
from assistant.domain.errors import AssistantError
from assistant.ledger.database import DamagedLedger, NewerLedger
from assistant.vault.inert import inert_line
from assistant.vault.store import Vault


@contextmanager
def alarm_on_bad_ledger(settings: Settings) -> Iterator[None]:
    """The error goes on. Its note holds no time, so that restarts do not write it again."""
    try:
        yield
    except (DamagedLedger, NewerLedger) as error:
        text = f"> [!danger] The assistant cannot work\n> {inert_line(str(error))}\n"
        vault, path = Vault(settings.vault), settings.paths.status
        with suppress(AssistantError):
            vault.require_content()
            if (old := vault.read(path)) != text:
                vault.write(path, text, expected=old)
        raise
