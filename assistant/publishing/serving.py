"""The built-in server."""

import os
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from assistant.context import Context
from assistant.domain.errors import Unavailable
from assistant.duty import Duty
from assistant.publishing.tokens import filenames
from assistant.schedule.feeds import feed_file
from calendars.serving import FeedServer


class Serving(Duty):
    name = "Feed server"
    needs_vault = False
    _server: FeedServer | None = None

    def tend(self, now: datetime) -> None:
        self._server = self._server or listen(self.context)

    def close(self) -> None:
        if self._server:
            self._server.close()


def listen(context: Context) -> FeedServer:
    calendar = context.settings.calendar
    address = urlsplit(f"//{calendar.serve}")
    assert address.hostname and address.port
    # Some proxies pass the public address's folder on, and some cut it off.
    folders = {"", urlsplit(calendar.public_url or "").path}

    def feeds() -> dict[str, Path]:
        return {
            f"{folder}/{filename}": feed_file(context.home, name)
            for name, filename in filenames(context.ledger).items()
            for folder in folders
        }

    password = context.secrets.get("FEED_PASSWORD") or ""
    try:
        return FeedServer((address.hostname, address.port), feeds, password)
    except OSError as error:
        number = error.errno or 0  # a failed look-up has a negative one
        reason = os.strerror(number) if number > 0 else "The host is unknown"
        raise Unavailable(
            f"Cannot listen on {calendar.serve}: {reason}.",
            fix="Stop what uses the port, or set calendar.serve to a free one on this machine.",
        ) from None
