"""Which of the home's run folders and stored attachments the requests still need."""

from datetime import datetime
from pathlib import Path

from assistant.ledger.database import Database

_LIVE = "(state IN ('queued', 'running', 'waiting') OR ending IS NOT NULL OR changed >= ?)"


class Files:
    def __init__(self, database: Database) -> None:
        self._db = database

    def live_requests(self, since: datetime) -> set[str]:
        """The ids of those that are open, or have ended since."""
        return {row[0] for row in self._db.rows(f"SELECT id FROM requests WHERE {_LIVE}", since)}

    def live_attachments(self, since: datetime) -> set[str]:
        """The file names of all that came in a thread with a live request."""
        rows = self._db.rows(
            "SELECT json_extract(value, '$.file') FROM requests, json_each(matter)"
            f" WHERE thread IN (SELECT thread FROM requests WHERE {_LIVE})",
            since,
        )
        return {Path(file).name for (file,) in rows if file}

    def relocate(self, old: Path, new: Path) -> None:
        """Points the requests to their attachments in another folder."""
        self._db.run(
            "UPDATE requests SET matter = replace(matter, rtrim(json_quote(?1), '\"'),"
            " rtrim(json_quote(?2), '\"')) WHERE matter != '[]'",
            *(f"{old}/", f"{new}/"),
        )
