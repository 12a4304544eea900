"""Whom an account listens to."""

from dataclasses import dataclass, field

from mail.addresses import fold, without_tag


@dataclass(frozen=True, kw_only=True)
class Trust:
    """Whom the account at `address` listens to, and what it takes as proof.

    `authserv_id` names the server whose Authentication-Results are believed. With a `secret`,
    an owner's mail to `name+secret@domain` needs no other proof.
    """

    address: str
    owners: tuple[str, ...]
    authserv_id: str | None = None
    secret: str | None = field(default=None, repr=False)

    @property
    def shares_mailbox(self) -> bool:
        """Whether the account is an owner's own, and so holds mail that is not meant for us."""
        return without_tag(self.address) in map(without_tag, self.owners)

    def is_owner(self, address: str) -> bool:
        return fold(address) in map(fold, self.owners)
