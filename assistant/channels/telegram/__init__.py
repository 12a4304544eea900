"""Telegram: pings and answers out and, if the owner wishes, requests in."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from assistant.channels.telegram.settings import Telegram

if TYPE_CHECKING:
    from assistant.context import Context
    from assistant.duty import Duty

SECTION = Telegram


def duties(context: "Context", telegram: Telegram, *, once: bool) -> Iterator["Duty"]:
    from assistant.channels.telegram.sending import TelegramCourier

    yield TelegramCourier(context, telegram, once=once)
    if telegram.accept_requests:
        from assistant.channels.telegram.polling import TelegramReceiver

        yield TelegramReceiver(context, telegram, once=once)
