"""Telling systemd that the loop turns. If it stops turning, systemd restarts the daemon."""

import os
import socket
import time
from datetime import datetime

from assistant.context import Context
from assistant.domain.errors import Unavailable
from assistant.duty import Duty


class Watchdog(Duty):
    name = "systemd"
    needs_vault = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        address = os.environ["NOTIFY_SOCKET"]
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._interval = int(os.environ.get("WATCHDOG_USEC") or 300e6) / 1e6 / 10
        self._due = 0.0

    @staticmethod
    def is_wanted() -> bool:
        return bool(os.environ.get("NOTIFY_SOCKET"))

    def tend(self, now: datetime) -> float:
        if time.monotonic() >= self._due:
            self._send(b"WATCHDOG=1" if self._due else b"READY=1")
            self._due = time.monotonic() + self._interval
        return self._due - time.monotonic()

    def _send(self, state: bytes) -> None:
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
                line.sendto(state, socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            raise Unavailable(
                f"It cannot be told that the assistant is alive: {error.strerror}.",
                fix="Outside a service, unset NOTIFY_SOCKET.",
            ) from None
