"""One IMAP folder: list, fetch, tidy and wait. No call costs more in a full folder."""

import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Self

from mail.account import Account
from mail.errors import MailError
from mail.imap_login import connect, forget_notices, hang_up, translated

# Servers do not announce a mail that lands in the instant before IDLE begins, and a frozen
# server shows only when IDLE ends. One round is the longest that either can go unnoticed.
IDLE_ROUND_SECONDS = 10.0
_SHORTEST_ROUND_SECONDS = 1.0
_UIDS_PER_COMMAND = 500
_SEEN = b"\\Seen"


@dataclass(frozen=True)
class Listing:
    """What the server knows of a mail without sending it. `received` is its INTERNALDATE."""

    uid: int
    size: int
    received: datetime


class Mailbox:
    """A context manager for one thread.

    `uidvalidity` and `uidnext` are those at the time of opening. A stored UID means
    something only while `uidvalidity` stays the same.
    """

    uidvalidity: int
    uidnext: int
    _newest_listed: int

    def __init__(self, account: Account, folder: str = "INBOX") -> None:
        self.account = account
        self.folder = folder

    def __enter__(self) -> Self:
        self._client = connect(self.account)
        try:
            self._select()
        except MailError:
            hang_up(self._client)
            raise
        return self

    def __exit__(self, *_: object) -> None:
        hang_up(self._client)

    def uids_after(self, cursor: int) -> list[int]:
        """The UIDs above `cursor`, oldest first, whether read or not."""
        uids = self._uids_above(cursor)
        self._newest_listed = max([self._newest_listed, *uids])
        return uids

    def uids_since(self, day: date, *, unread_only: bool = False) -> list[int]:
        """The UIDs of mail received on or after `day`, in the server's time zone."""
        return self._search(["SINCE", day, *(["UNSEEN"] if unread_only else [])])

    def describe(self, uids: Sequence[int]) -> list[Listing]:
        """Sizes and times of arrival, oldest first. Mail that has vanished is left out."""
        found = {}
        with self._trying("list mail"):
            for batch in _batches(uids):
                found.update(self._client.fetch(batch, ["RFC822.SIZE", "INTERNALDATE"]))
        return [
            Listing(uid, facts[b"RFC822.SIZE"], facts.get(b"INTERNALDATE") or datetime.now(UTC))
            for uid, facts in sorted(found.items())
            if b"RFC822.SIZE" in facts
        ]

    def headers(self, uid: int) -> bytes | None:
        """Like `fetch`, without the body."""
        return self.fetch_many([uid], headers_only=True).get(uid)

    def fetch(self, uid: int) -> bytes | None:
        """The whole mail, which stays unread; None if it has vanished."""
        return self.fetch_many([uid]).get(uid)

    def fetch_many(self, uids: Sequence[int], *, headers_only: bool = False) -> dict[int, bytes]:
        """By UID, without those that have vanished."""
        section, found = "HEADER" if headers_only else "", {}
        with self._trying("hand over a mail"):
            for batch in _batches(uids):
                found.update(self._client.fetch(batch, [f"BODY.PEEK[{section}]"]))
        contents = {uid: found.get(uid, {}).get(f"BODY[{section}]".encode()) for uid in uids}
        return {uid: content for uid, content in contents.items() if content is not None}

    def mark_seen(self, uid: int | Sequence[int]) -> None:
        """One mail or several."""
        with self._trying("mark a mail as read"):
            for batch in _batches(uid):
                self._client.add_flags(batch, [_SEEN], silent=True)

    def move(self, uid: int | Sequence[int], folder: str) -> None:
        """Move one mail or several, creating `folder` if need be. One that has vanished is no
        error."""
        with self._trying(f"move a mail to {folder!r}"):
            self._ensure_folder(folder)
            for batch in _batches(uid):
                self._move(batch, folder)

    def wait(self, seconds: float) -> bool:
        """True as soon as there is mail that came after opening and that `uids_after` has not
        listed yet. False after `seconds`."""
        deadline = time.monotonic() + seconds
        pause_until = 0.0
        while True:
            if self._uids_above(self._newest_listed):
                return True
            now = time.monotonic()
            if now >= deadline:
                return False
            if now < pause_until:  # A talkative server must not make this loop spin.
                self._sleep(min(pause_until, deadline) - now)
            else:
                pause_until = now + _SHORTEST_ROUND_SECONDS
                self._idle(min(IDLE_ROUND_SECONDS, deadline - now))

    def _idle(self, seconds: float) -> None:
        with self._trying("wait for mail"):
            if not self._client.has_capability("IDLE"):
                self._sleep(seconds)
                return
            self._client.idle()
            # Not idle_check(), which takes a closed connection for silence. idle_done() raises.
            self._sleep(seconds, self._client.socket())
            self._client.idle_done()

    def _sleep(self, seconds: float, *until_readable: socket.socket) -> None:
        select.select(until_readable, [], [], seconds)

    def _select(self) -> None:
        with self._trying(f"open the folder {self.folder!r}"):
            status = self._client.select_folder(self.folder)
        self.uidvalidity = status[b"UIDVALIDITY"]
        self.uidnext = status.get(b"UIDNEXT") or max(self._search(["UID", "*"]), default=0) + 1
        self._newest_listed = self.uidnext - 1

    def _uids_above(self, cursor: int) -> list[int]:
        # "n:*" includes the highest UID even when that is below n.
        return [uid for uid in self._search(["UID", f"{cursor + 1}:*"]) if uid > cursor]

    def _search(self, criteria: list[object]) -> list[int]:
        with self._trying("search"):
            self._client.noop()  # Dovecot's search omits mail that it has not announced yet.
            forget_notices(self._client)
            return sorted(self._client.search(criteria))

    def _move(self, uids: Sequence[int], folder: str) -> None:
        if self._client.has_capability("MOVE"):
            self._client.move(uids, folder)
            return
        self._client.copy(uids, folder)
        self._client.delete_messages(uids, silent=True)
        # A plain EXPUNGE would also destroy whatever else is marked as deleted.
        if self._client.has_capability("UIDPLUS"):
            self._client.uid_expunge(uids)

    def _ensure_folder(self, folder: str) -> None:
        if not self._client.folder_exists(folder):
            self._client.create_folder(folder)
            self._client.subscribe_folder(folder)

    def _trying(self, action: str) -> AbstractContextManager[None]:
        return translated(self.account.imap, action)


def _batches(uid: int | Sequence[int]) -> Iterator[Sequence[int]]:
    """Servers limit the length of a command."""
    uids = [uid] if isinstance(uid, int) else uid
    for start in range(0, len(uids), _UIDS_PER_COMMAND):
        yield uids[start : start + _UIDS_PER_COMMAND]
