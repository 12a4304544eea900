"""Mail for programs that take orders by mail: fetch it, prove its sender, read it, answer it.

Importing this package loads only the standard library. Its dependencies load on first use, and
so does the half that proves and reads, which a process that only fetches and sends never needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mail.account import Account, Server
from mail.composing import Draft, compose
from mail.errors import LoginRefused, MailError, PermanentError, TemporaryError, Unreadable
from mail.labelling import label
from mail.letter import Attachment, Label, Letter
from mail.limits import MAX_BYTES
from mail.mailbox import Listing, Mailbox
from mail.secrecy import hide_secret, without_secret
from mail.sent import keep_sent
from mail.smtp import check_smtp, send
from mail.subjects import reply_subject
from mail.trust import Trust

_LOADED_ON_USE = {
    "proof": ("Verdict", "fingerprint", "prove"),
    "providers": ("PROVIDERS", "Provider", "provider_for"),
    "reading": ("read",),
    "robots": ("robot",),
    "server_proof": ("learn_authserv_id",),
}

if TYPE_CHECKING:
    from mail.proof import Verdict, fingerprint, prove
    from mail.providers import PROVIDERS, Provider, provider_for
    from mail.reading import read
    from mail.robots import robot
    from mail.server_proof import learn_authserv_id
else:

    def __getattr__(name: str) -> object:
        for module, names in _LOADED_ON_USE.items():
            if name in names:
                return getattr(import_module(f"mail.{module}"), name)
        raise AttributeError(f"module 'mail' has no attribute {name!r}")


__all__ = [
    "MAX_BYTES",
    "PROVIDERS",
    "Account",
    "Attachment",
    "Draft",
    "Label",
    "Letter",
    "Listing",
    "LoginRefused",
    "MailError",
    "Mailbox",
    "PermanentError",
    "Provider",
    "Server",
    "TemporaryError",
    "Trust",
    "Unreadable",
    "Verdict",
    "check_smtp",
    "compose",
    "fingerprint",
    "hide_secret",
    "keep_sent",
    "label",
    "learn_authserv_id",
    "prove",
    "provider_for",
    "read",
    "reply_subject",
    "robot",
    "send",
    "without_secret",
]
