"""The bot's token, and the owner's id, which is learnt from a one-time code."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from assistant.channels.telegram import call
from assistant.config.settings import Telegram
from assistant.domain.errors import AssistantError
from assistant.setup.draft import Draft
from assistant.setup.prompts import is_sent

PURPOSE = "Reminders and urgent news ring on your phone. Without it they go by mail."

_Bot = Callable[[str, dict[str, Any]], Any]
_WAIT_SECONDS = 10


def present(draft: Draft) -> str:
    return f"user {draft.settings.telegram.owner_id}" if draft.settings.telegram else ""


def set_up(draft: Draft) -> None:
    print("In Telegram, send /newbot to @BotFather. It answers with a token.")
    token = draft.ask_secret("TELEGRAM_TOKEN", "The token").strip()
    if "TELEGRAM_TOKEN" in draft.new_secrets:
        draft.new_secrets["TELEGRAM_TOKEN"] = token
    bot = partial(call, (draft.settings.telegram or Telegram(owner_id=0)).api_url, token)
    owner = _find_owner(bot, _name_of(bot))
    bot("getChat", {"chat_id": owner["id"]})
    draft.set("telegram", owner_id=owner["id"])
    print(f"Found you: {owner.get('first_name', '')!r}, id {owner['id']}.")


def _name_of(bot: _Bot) -> str:
    try:
        return str(bot("getMe", {})["username"])
    except AssistantError as error:
        # Its advice is for a token that has been saved.
        advice = "Check TELEGRAM_TOKEN in secrets.env."
        raise AssistantError(str(error).replace(advice, "Copy the whole token again.")) from None


def _find_owner(bot: _Bot, name: str) -> dict[str, Any]:
    """Anyone can write to a bot, but only the owner sees the code."""
    code = f"{secrets.randbelow(10**8):08}"
    print(f"Send the code {code} to @{name}, or open https://t.me/{name}?start={code}")
    while is_sent():
        print("Looking for it...")
        senders = [message["from"] for message in _messages(bot) if _has_code(message, code)]
        if senders:
            return dict(senders[0])
        print("It has not arrived. Send it in a private chat with the bot.")
    raise AssistantError("Without the code, the bot cannot know who you are.")


def _has_code(message: dict[str, Any], code: str) -> bool:
    is_private = message.get("chat", {}).get("type") == "private"
    return is_private and message.get("text", "").split() in ([code], ["/start", code])


def _messages(bot: _Bot) -> Iterator[dict[str, Any]]:
    """Confirms all that it reads, so that the code does not become a request."""
    updates = bot("getUpdates", {"timeout": _WAIT_SECONDS})
    while updates:
        yield from (update["message"] for update in updates if "message" in update)
        updates = bot("getUpdates", {"offset": updates[-1]["update_id"] + 1})
