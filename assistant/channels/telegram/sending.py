"""The Telegram Bot API, and pings and answers through it."""

from collections.abc import Iterator
from typing import Any

from assistant.apart import apart
from assistant.channels.chat.sending import ChatCourier, split, token_of
from assistant.channels.telegram.settings import Telegram
from assistant.context import Context
from assistant.domain.digest import digest
from assistant.domain.errors import AssistantError, Unavailable
from assistant.domain.message import Message
from assistant.web.api import TIMEOUT_SECONDS, post

PAGE = 100
"""The most updates that one call returns."""
SETUP_MARK = "telegram:setup"
"""The `codes` that `setup` asked for, and the `updates` that it had to confirm to reach one."""

_FIXES = {
    401: "Check TELEGRAM_TOKEN in secrets.env.",
    403: "Open the bot in Telegram and press Start.",
    404: "Check TELEGRAM_TOKEN in secrets.env.",
    409: "Another program or a webhook reads this bot. Stop it, or make a bot of its own.",
}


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


def key_of(token: str, chat: int, message_id: int) -> str:
    """A new bot has the same chat id with the owner, and counts its messages from 1 again."""
    return f"telegram:{digest(token.partition(':')[0], 8)}:{chat}:{message_id}"


def call(api_url: str, token: str, method: str, body: dict[str, Any]) -> Any:
    """Raises Unavailable if it may work later, and AssistantError if it never will."""
    url = f"{api_url.rstrip('/')}/bot{token}/{method}"
    response = post(url, body, timeout=TIMEOUT_SECONDS + body.get("timeout", 0))
    answer = response.json()
    if answer.get("ok"):
        return answer.get("result")
    status, description = response.status, answer.get("description", "no reason given")
    cause = f"It answered {status}: {description}.".replace(token, "[TELEGRAM_TOKEN]")
    if status == 400 and "chat not found" not in cause:
        raise AssistantError(cause)
    pause = answer.get("parameters", {}).get("retry_after", response.retry_after)
    fix = _FIXES.get(403 if status == 400 else status, "")
    raise Unavailable(cause, fix=fix, retry_after=pause)
