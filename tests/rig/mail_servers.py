"""Real mail servers on loopback, as plain context managers.

with Pymap() as imap, SmtpServer() as smtp:
    imap.deliver(owner_mail("todo: buy milk"))
    with Mailbox(account_for(imap, smtp)) as mailbox:
        ...
"""

from dataclasses import replace

from mail import Account, Server
from tests.rig.mail_imap import Dovecot, ImapServer, Pymap
from tests.rig.mail_letters import ASSISTANT, AUTHSERV_ID, OWNER, PASSWORD, DkimSigner, owner_mail
from tests.rig.mail_network import ProxiedServer, Proxy
from tests.rig.mail_smtp import Received, SmtpServer

__all__ = [
    "ASSISTANT",
    "AUTHSERV_ID",
    "IMAP_SERVERS",
    "OWNER",
    "PASSWORD",
    "DkimSigner",
    "Dovecot",
    "ImapServer",
    "Proxy",
    "Pymap",
    "Received",
    "SmtpServer",
    "account_for",
    "owner_mail",
]

IMAP_SERVERS = (Pymap, Dovecot)


def account_for(first: ProxiedServer, smtp: SmtpServer | None = None, **changes: object) -> Account:
    """An account on an IMAP and an SMTP server. A single server stands in for both."""
    second = smtp or first
    account = Account(
        username=first.username,
        password=first.password,
        imap=Server(first.host, first.port, first.security),
        smtp=Server(second.host, second.port, second.security),
        ca_file=first.ca_file,
    )
    return replace(account, **changes)
