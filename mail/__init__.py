"""Mail for programs that take orders by mail: fetch it, prove its sender, read it, answer it.

Each name is loaded on first use, so a process that only fetches and sends never pays for the half
that proves and reads.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from mail.errors import LoginRefused, MailError, PermanentError, TemporaryError, Unreadable
from mail.limits import MAX_BYTES

_LOADED_ON_USE = {
    "account": ("Account", "Server"),
    "composing": ("Draft", "compose"),
    "labelling": ("label",),
    "letter": ("Attachment", "Label", "Letter"),
    "mailbox": ("Listing", "Mailbox"),
    "proof": ("Verdict", "fingerprint", "prove"),
    "providers": ("PROVIDERS", "Provider", "provider_for"),
    "reading": ("read",),
    "robots": ("robot",),
    "secrecy": ("hide_secret", "without_secret"),
    "sent": ("keep_sent",),
    "server_proof": ("learn_authserv_id",),
    "smtp": ("check_smtp", "send"),
    "subjects": ("reply_subject",),
    "trust": ("Trust",),
}

if TYPE_CHECKING:
    from mail.account import Account, Server
    from mail.composing import Draft, compose
    from mail.labelling import label
    from mail.letter import Attachment, Label, Letter
    from mail.mailbox import Listing, Mailbox
    from mail.proof import Verdict, fingerprint, prove
    from mail.providers import PROVIDERS, Provider, provider_for
    from mail.reading import read
    from mail.robots import robot
    from mail.secrecy import hide_secret, without_secret
    from mail.sent import keep_sent
    from mail.server_proof import learn_authserv_id
    from mail.smtp import check_smtp, send
    from mail.subjects import reply_subject
    from mail.trust import Trust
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
