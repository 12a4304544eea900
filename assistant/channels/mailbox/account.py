"""The mail settings in the terms of the `mail` library."""

from collections.abc import Iterator
from contextlib import contextmanager

import mail
from assistant.config.secrets import Secrets
from assistant.config.settings import Mail
from assistant.domain.errors import AssistantError, Unavailable


def account_of(settings: Mail, secrets: Secrets) -> mail.Account:
    password = secrets.get("MAIL_PASSWORD")
    if not password and not settings.token_command:
        raise Unavailable("There is no password.", fix="Put MAIL_PASSWORD in secrets.env.")
    return mail.Account(
        username=settings.username or settings.address,
        imap=mail.Server(settings.imap_host, settings.imap_port, settings.imap_security),
        smtp=mail.Server(settings.smtp_host, settings.smtp_port, settings.smtp_security),
        password=password or "",
        token_command=settings.token_command or (),
        ca_file=settings.ca_file,
    )


def trust_of(settings: Mail, secrets: Secrets) -> mail.Trust:
    return mail.Trust(
        address=settings.address,
        owners=settings.owners,
        authserv_id=settings.authserv_id,
        secret=secrets.get("MAIL_PLUS_SECRET"),
    )


def request_address(settings: Mail, secrets: Secrets) -> str:
    """Where the owner's replies and approvals must go in order to be believed."""
    secret = secrets.get("MAIL_PLUS_SECRET")
    return settings.address.replace("@", f"+{secret}@") if secret else settings.address


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except mail.PermanentError as error:
        raise AssistantError(str(error)) from None
    except mail.LoginRefused as error:  # providers lock accounts that keep trying
        raise Unavailable(str(error), retry_after=300) from None
    except mail.MailError as error:
        raise Unavailable(str(error)) from None
