"""The secret file name of each calendar's feed. It is kept in the ledger and nowhere else."""

import secrets

from assistant.ledger import Ledger
from assistant.ledger.marks import FEED_NAMES, REVOKED_FEED_NAMES


def filenames(ledger: Ledger) -> dict[str, str]:
    """By calendar, those that have been given out."""
    return ledger.marks.get(FEED_NAMES) or {}


def filename(ledger: Ledger, name: str) -> str:
    """Makes one on first use."""
    if name not in filenames(ledger):
        with ledger.transaction():
            # In hex, which no command takes for an option and no host folds to another case.
            ledger.marks.set(
                FEED_NAMES, {name: f"{secrets.token_hex(20)}.ics", **filenames(ledger)}
            )
    return filenames(ledger)[name]


def revoke(ledger: Ledger, name: str) -> None:
    with ledger.transaction():
        current = filenames(ledger)
        if old := current.pop(name, None):
            ledger.marks.set(FEED_NAMES, current)
            ledger.marks.set(REVOKED_FEED_NAMES, [*revoked(ledger), old])


def revoked(ledger: Ledger) -> list[str]:
    """Those that an outside host may still hold."""
    return ledger.marks.get(REVOKED_FEED_NAMES) or []


def forget(ledger: Ledger, old: str) -> None:
    with ledger.transaction():
        ledger.marks.set(REVOKED_FEED_NAMES, [other for other in revoked(ledger) if other != old])
