"""The bot's token, and whether it can reach the owner. Nothing is sent."""

from collections.abc import Iterator

from assistant.channels.chat.sending import token_of
from assistant.channels.telegram.api import call
from assistant.channels.telegram.settings import Telegram
from assistant.checks.finding import Finding, failure, fine
from assistant.context import Context
from assistant.domain.errors import AssistantError


def bot(context: Context) -> Iterator[Finding]:
    if not (telegram := context.settings.section(Telegram)):
        return
    token = token_of(context, "TELEGRAM_TOKEN")
    name = call(telegram.api_url, token, "getMe", {})["username"]
    chat = call(telegram.api_url, token, "getChat", {"chat_id": telegram.owner_id})
    if chat["type"] == "private":
        yield fine(f"@{name} has a chat with {chat.get('first_name', telegram.owner_id)}.")
    else:
        yield failure("telegram.owner_id is a group, not you. Run `assistant setup telegram`.")
    if telegram.accept_requests and _has_webhook(telegram.api_url, token):
        yield failure("A webhook takes this bot's messages. Delete it, or make another bot.")


def _has_webhook(api_url: str, token: str) -> bool:
    """Asking for updates would tell too, but would cut off a running daemon's poll."""
    try:
        return bool(call(api_url, token, "getWebhookInfo", {})["url"])
    except AssistantError:
        return False
