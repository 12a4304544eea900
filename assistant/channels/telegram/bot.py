"""The Telegram Bot API, and the settings that name it."""

import re
from dataclasses import field
from typing import Any, Self

from assistant.base.errors import AssistantError, Unavailable
from assistant.base.fields import Section, Url
from assistant.base.frozen import frozen
from assistant.base.text import digest
from assistant.channels import chat
from assistant.core.context import Context
from assistant.web.client import TIMEOUT_SECONDS, InvalidCall, post_json

PAGE = 100
"""The most updates that one call returns."""
FIXES = {
    401: "Check TELEGRAM_TOKEN in secrets.env.",
    403: "Open the bot in Telegram and press Start.",
    404: "Check TELEGRAM_TOKEN in secrets.env.",
    409: "Another program or a webhook reads this bot. Stop it, or make a bot of its own.",
}


class TelegramSettings(Section):
    owner_id: int
    """Your numeric Telegram id."""
    accept_requests: bool = False
    """Whether your messages to the bot are requests. Snooze buttons work either way."""
    api_url: Url = "https://api.telegram.org"
    """The Bot API."""


@frozen
class Bot:
    api_url: str
    token: str = field(repr=False)

    @classmethod
    def of(cls, context: Context) -> Self:
        api_url = context.settings.get(TelegramSettings).api_url
        return cls(api_url, chat.token_of(context, "TELEGRAM_TOKEN"))

    def call(self, method: str, **body: Any) -> Any:
        """Raises Unavailable if it may work later, and AssistantError if it never will."""
        if re.search(r"[^!-~]", self.token):  # httpx would escape it, and hide the mistake.
            raise InvalidCall
        url = f"{self.api_url.rstrip('/')}/bot{self.token}/{method}"
        response = post_json(url, body, seconds=TIMEOUT_SECONDS + body.get("timeout", 0))
        answer = response.json()
        if answer.get("ok"):
            return answer.get("result")
        status, description = response.status, answer.get("description", "no reason given")
        cause = f"It answered {status}: {description}.".replace(self.token, "[TELEGRAM_TOKEN]")
        if status == 400 and "chat not found" not in cause:
            raise AssistantError(cause)
        pause = answer.get("parameters", {}).get("retry_after", response.retry_after)
        fix = FIXES.get(403 if status == 400 else status, "")
        raise Unavailable(cause, fix=fix, retry_after=pause)

    def key_of(self, chat_id: int, message_id: int) -> str:
        """A new bot has the same chat id with the owner, and counts its messages from 1 again."""
        return f"telegram:{digest(self.token.partition(':')[0], 8)}:{chat_id}:{message_id}"
