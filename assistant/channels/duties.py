"""The channels that can be switched on. One that is off is not even imported."""

from collections.abc import Iterator

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> Iterator[Duty]:
    """Couriers and receivers. Pings take the first courier that works, so the order matters."""
    settings, secrets = context.settings, context.secrets
    if settings.telegram:
        from assistant.channels.chat.telegram import TelegramCourier

        yield TelegramCourier(context, once=once)
    if settings.telegram and settings.telegram.accept_requests:
        from assistant.channels.chat.telegram_polling import TelegramReceiver

        yield TelegramReceiver(context, once=once)
    if settings.mail:
        from assistant.channels.mailbox.receiving import MailReceiver
        from assistant.channels.mailbox.sending import MailCourier

        yield from (MailCourier(context), MailReceiver(context, once=once))
    # With the user's token alone, Slack is there for watches only.
    if settings.slack and (secrets.get("SLACK_TOKEN") or not secrets.get("SLACK_USER_TOKEN")):
        from assistant.channels.chat.slack import SlackCourier
        from assistant.channels.chat.slack_polling import SlackReceiver

        yield from (SlackCourier(context, once=once), SlackReceiver(context, once=once))
