"""Sealing what the ledger took in before it was a secret, or before format 2."""

import zlib
from functools import partial

from assistant.config.secrets import Secrets
from assistant.ledger.database import Database

_PROSE = {("jottings", "text"), ("writes", "hunks")}
# As if they had been secrets when the request came.
_WORDS = {("requests", "text"), ("requests", "subject"), ("requests", "answer"), ("pastes", "text")}


def reseal(database: Database, secrets: Secrets) -> int:
    """Returns how many values held a secret. No copy is left in a free page or in the log."""
    close = database.seals.add_to

    def repacked(packed: bytes) -> bytes:
        text = zlib.decompress(packed).decode()
        sealed = close(text, is_prose=True)
        return packed if sealed == text else zlib.compress(sealed.encode(), 1)

    blanks = dict.fromkeys(_WORDS, secrets.redact) | {("requests", "matter"): secrets.redact_stored}
    columns = database.rows(
        "SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c"
        " WHERE t.type = 'table' AND c.type = 'TEXT'"
    )
    with database.transaction():
        count = database.rewrite("writes", "before", repacked)
        for table, column in columns:
            place = table, column
            seal = partial(close, is_prose=place in _PROSE)
            count += database.rewrite(table, column, blanks.get(place, seal))
    database.compact()
    return count
