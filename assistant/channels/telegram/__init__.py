"""Telegram: pings and answers out and, if the owner wishes, requests in."""

from assistant.channels.telegram.bot import TelegramSettings
from assistant.channels.telegram.service import SnoozeReceiver, TelegramReceiver, TelegramSender
from assistant.core.feature import Feature
from assistant.features.backup import Takeover

FEATURE = Feature(
    settings={"telegram": TelegramSettings},
    secrets=["TELEGRAM_TOKEN"],
    services=[TelegramReceiver, SnoozeReceiver, TelegramSender],
    provides=[Takeover(channel_read_once=lambda _: "telegram")],
    doctor="assistant.channels.telegram.doctor",
)
