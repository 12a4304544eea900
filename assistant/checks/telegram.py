"""The bot's token, and whether it can reach the owner. Nothing is sent."""

from collections.abc import Iterator

from assistant.channels.telegram import call
from assistant.checks.finding import Finding, failure, fine
from assistant.context import Context
from assistant.domain.errors import AssistantError


def bot(context: Context) -> Iterator[Finding]:
    if not (telegram := context.settings.telegram):
        return
    if not (token := context.secrets.get("TELEGRAM_TOKEN")):
        raise AssistantError("There is no token.", fix="Put TELEGRAM_TOKEN in secrets.env.")
    name = call(telegram.api_url, token, "getMe", {})["username"]
    chat = call(telegram.api_url, token, "getChat", {"chat_id": telegram.owner_id})
    if chat["type"] == "private":
        yield fine(f"@{name} has a chat with {chat.get('first_name', telegram.owner_id)}.")
    else:
        yield failure("telegram.owner_id is a group, not you. Run `assistant setup telegram`.")
