"""The mailbox: owner mail in, answers and notices out."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from assistant.config.settings import Mail

if TYPE_CHECKING:
    from assistant.context import Context
    from assistant.duty import Duty

SECTION = Mail


def duties(context: "Context", mail: Mail, *, once: bool) -> Iterator["Duty"]:
    from assistant.channels.mailbox.receiving import MailReceiver
    from assistant.channels.mailbox.sending import MailCourier

    yield MailCourier(context, mail)
    yield MailReceiver(context, mail, once=once)
