"""The mail logins, and whether the owner's mail can be told from a forgery. Nothing is sent."""

from collections.abc import Iterator

import mail
from assistant.channels.mailbox.account import account_of, translated_errors, trust_of
from assistant.checks.finding import Finding, fine, warning
from assistant.context import Context


def imap(context: Context) -> Iterator[Finding]:
    if context.settings.mail:
        account = account_of(context.settings.mail, context.secrets)
        with translated_errors(), mail.Mailbox(account):
            pass
        yield fine(f"Logged in to {account.imap} as {account.username}.")


def smtp(context: Context) -> Iterator[Finding]:
    if context.settings.mail:
        account = account_of(context.settings.mail, context.secrets)
        with translated_errors():
            mail.check_smtp(account)
        yield fine(f"Logged in to {account.smtp} as {account.username}.")


def proof(context: Context) -> Iterator[Finding]:
    if not context.settings.mail:
        return
    trust = trust_of(context.settings.mail, context.secrets)
    if trust.authserv_id:
        yield fine(f"The verdicts of {trust.authserv_id} are believed.")
    if trust.secret:
        yield fine("Your mail to the secret address is believed.")
    if not (trust.authserv_id or trust.secret):
        yield warning(
            "No proof of sender is set up, so mail without a valid DKIM signature is refused.",
            fix="Run `assistant setup mail`, which tries a real mail of yours.",
        )
