"""Mail for programs that take orders by mail: fetch it, prove its sender, read it, answer it.

Importing this package loads only the standard library. imapclient, dkimpy, dnspython and lxml
load on first use.
"""

from mail.account import Account, Security, Server
from mail.composing import Draft, compose
from mail.dkim_proof import Dns
from mail.errors import LoginRefused, MailError, PermanentError, TemporaryError, Unreadable
from mail.letter import Attachment, Label, Letter
from mail.limits import MAX_BYTES
from mail.mailbox import Listing, Mailbox
from mail.proof import Trust, Verdict, fingerprint, prove
from mail.providers import PROVIDERS, Provider, provider_for
from mail.reading import label, read
from mail.robots import robot
from mail.secrecy import hide_secret, without_secret
from mail.sent import keep_sent
from mail.server_proof import learn_authserv_id
from mail.smtp import check_smtp, send
from mail.subjects import reply_subject

__all__ = [
    "MAX_BYTES",
    "PROVIDERS",
    "Account",
    "Attachment",
    "Dns",
    "Draft",
    "Label",
    "Letter",
    "Listing",
    "LoginRefused",
    "MailError",
    "Mailbox",
    "PermanentError",
    "Provider",
    "Security",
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
