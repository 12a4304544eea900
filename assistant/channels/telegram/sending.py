"""Pings and answers through Telegram."""

from collections.abc import Iterator

from assistant.apart import apart
from assistant.channels.chat.sending import ChatCourier, split, token_of
from assistant.channels.telegram.api import call, key_of
from assistant.channels.telegram.settings import Telegram
from assistant.context import Context
from assistant.domain.message import Message


class TelegramCourier(ChatCourier):
    name = "Telegram"
    channel = "telegram"
    how_to_reply = "Reply to this message"

    def __init__(self, context: Context, telegram: Telegram, *, once: bool) -> None:
        super().__init__(context, once=once)
        self._telegram = telegram

    def parts(self, text: str) -> Iterator[str]:
        return split(text, 4096)

    def post(self, message: Message, part: str, is_first: bool) -> str:
        telegram, token = self._telegram, token_of(self.context, "TELEGRAM_TOKEN")
        # No parse_mode, so text stays text; no preview, so Telegram fetches no link.
        body = {
            "chat_id": telegram.owner_id,
            "text": part,
            "link_preview_options": {"is_disabled": True},
            "disable_notification": not (message.ping and is_first),
        }
        if is_first and (asked := (message.reply_to or {}).get("message_id")):
            body["reply_parameters"] = {"message_id": asked, "allow_sending_without_reply": True}
        arguments = (telegram.api_url, token, "sendMessage", body)
        # A daemon that only pings stays without an HTTP client and its certificates.
        sent = (
            call(*arguments) if self.once or telegram.accept_requests else apart(call, *arguments)
        )
        return key_of(token, telegram.owner_id, sent["message_id"])
