"""What the daemon runs of this package. What is switched off is not even imported."""

from assistant.context import Context
from assistant.duty import Duty


def duties(context: Context, *, once: bool) -> list[Duty]:
    settings, secrets = context.settings, context.secrets
    found: list[Duty] = []
    if settings.telegram:
        from assistant.channels.chat.telegram import TelegramCourier

        found.append(TelegramCourier(context, once=once))
    if settings.telegram and settings.telegram.accept_requests:
        from assistant.channels.chat.telegram_polling import TelegramReceiver

        found.append(TelegramReceiver(context, once=once))
    # With the user's token alone, Slack is there for watches only.
    if settings.slack and (secrets.get("SLACK_TOKEN") or not secrets.get("SLACK_USER_TOKEN")):
        from assistant.channels.chat.slack import SlackCourier
        from assistant.channels.chat.slack_polling import SlackReceiver

        found += [SlackCourier(context, once=once), SlackReceiver(context, once=once)]
    return found
