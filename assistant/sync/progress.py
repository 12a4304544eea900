"""What the client's output says about its health. Its process being alive says nothing."""

import re

# An idle client says "Fully synced" every 30 seconds.
FRESH_SECONDS = 45.0

_LONGEST_LINE = 1000
_STAMP = re.compile(r"^\[[^]]*\]\s*")
_SYNCED = re.compile(r"Fully synced\W*")
_TRANSFER = re.compile(r"Download|Upload|Accepted|Delet|Merg|Renaming|Restoring|Removing|Reverting")


class Progress:
    """Times are those of the monotonic clock."""

    def __init__(self, started: float) -> None:
        self.advanced_at = started
        self.has_synced = False
        self.last_words = ""
        self._synced_at: float | None = None
        self._last_transfer = ""
        self._unfinished = b""

    def read(self, output: bytes, now: float) -> None:
        *lines, rest = (self._unfinished + output).split(b"\n")
        self._unfinished = rest[:_LONGEST_LINE]
        for line in lines:
            text = line[:_LONGEST_LINE].decode(errors="replace")
            if text := _STAMP.sub("", text).rstrip():
                self._note(text, now)

    def is_fresh(self, now: float) -> bool:
        synced_at = self._synced_at
        return synced_at is not None and now - synced_at < FRESH_SECONDS

    def _note(self, line: str, now: float) -> None:
        if _SYNCED.fullmatch(line):
            self.has_synced = True
            self.advanced_at = self._synced_at = now
            self._last_transfer = ""
        else:
            self._synced_at = None
        # Neither "Connecting..." nor trying the same file again and again is progress.
        if _TRANSFER.match(line) and line != self._last_transfer:
            self.advanced_at, self._last_transfer = now, line
        if line[0].isalpha():  # not the tail of a stack trace
            self.last_words = line
