"""Fetching and examining mail in batches, in such a way that a bad mail harms only itself."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import mail
from assistant.apart import apart
from assistant.channels.mailbox.examining import Fetched, Judgement, Refused, examine

MOST_MAILS = 250
_MOST_BYTES = 2 * 2**20
_TOO_LARGE = (
    f"The mail is over the limit of {mail.MAX_BYTES // 2**20} MB."
    " Put large files into the vault instead, and name them in a new mail."
)


@dataclass(frozen=True)
class Examined:
    listing: mail.Listing
    raw: bytes
    """As much of the mail as was fetched."""
    judgement: Judgement


def in_batches(listings: Sequence[mail.Listing]) -> Iterator[list[mail.Listing]]:
    """A large mail is a batch of its own, so the daemon never holds two of them."""
    batch: list[mail.Listing] = []
    size = 0
    for listing in listings:
        if batch and (len(batch) == MOST_MAILS or size + listing.size > _MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(listing)
        size += listing.size
    if batch:
        yield batch


class Examiner:
    def __init__(self, box: mail.Mailbox, trust: mail.Trust, attachments: Path) -> None:
        self._box, self._trust, self._attachments = box, trust, attachments

    def examine(self, batch: Sequence[mail.Listing]) -> list[Examined]:
        """Mail that has vanished is left out. After a failure, each mail is tried by itself."""
        try:
            return self._apart(self._fetch(batch))
        except (OSError, mail.TemporaryError):
            raise  # our disk or the connection, not the mail
        except Exception:
            return [examined for listing in batch for examined in self._alone(listing)]

    def _alone(self, listing: mail.Listing) -> list[Examined]:
        try:
            mails = self._fetch([listing])
        except mail.PermanentError as error:
            label = b"Subject: Mail number %d" % listing.uid
            return [Examined(listing, label, Refused(error.cause))]
        for _ in range(2):  # The second time, its headers may still prove whom to tell.
            try:
                return self._apart(mails)
            except OSError:
                raise
            except Exception as error:
                obstacle = f"The mail could not be read: {error!r}."
                mails = {listing: mails[listing].headers_only(obstacle)}
        return [Examined(listing, mails[listing].raw, Refused(obstacle))]

    def _fetch(self, batch: Sequence[mail.Listing]) -> dict[mail.Listing, Fetched]:
        obstacle = _TOO_LARGE if batch[0].size > mail.MAX_BYTES else ""
        found = self._box.fetch_many([each.uid for each in batch], headers_only=bool(obstacle))
        return {each: Fetched(found[each.uid], obstacle) for each in batch if each.uid in found}

    def _apart(self, mails: dict[mail.Listing, Fetched]) -> list[Examined]:
        if not mails:
            return []
        judgements = apart(examine, [*mails.values()], self._trust, self._attachments)
        return [
            Examined(listing, fetched.raw, judgement)
            for (listing, fetched), judgement in zip(mails.items(), judgements, strict=True)
        ]
