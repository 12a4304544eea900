"""Telegram's check for `doctor`, which sends nothing, and its step of `setup`."""

import secrets
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from assistant.base.errors import AssistantError
from assistant.channels.chat import JsonObject
from assistant.channels.telegram.bot import PAGE, Bot, TelegramSettings
from assistant.channels.telegram.service import SETUP
from assistant.core.context import Context
from assistant.ledger import Ledger
from assistant.terminal import Finding, failure, fine, tell, waiting
from assistant.terminal.draft import Draft, SetupStep, confirm, is_sent

_PURPOSE = "Reminders and urgent news ring on your phone. Without it they go by mail."
_WAIT_SECONDS = 10


def check_bot(context: Context) -> Iterator[Finding]:
    if not (telegram := context.settings.find(TelegramSettings)):
        return
    bot = Bot.of(context)
    name, chat = bot.call("getMe")["username"], bot.call("getChat", chat_id=telegram.owner_id)
    if chat["type"] == "private":
        yield fine(f"@{name} has a chat with {chat.get('first_name', telegram.owner_id)}.")
    else:
        yield failure("telegram.owner_id is a group, not you. Run `assistant setup telegram`.")
    if telegram.accept_requests and _has_webhook(bot):
        yield failure("A webhook takes this bot's messages. Delete it, or make another bot.")


def _has_webhook(bot: Bot) -> bool:
    """Asking for updates would tell too, but would cut off a running daemon's poll."""
    try:
        return bool(bot.call("getWebhookInfo")["url"])
    except AssistantError:
        return False


def _present(draft: Draft) -> str:
    telegram = draft.settings.find(TelegramSettings)
    return f"user {telegram.owner_id}" if telegram else ""


def _set_up(draft: Draft) -> None:
    tell("In Telegram, send /newbot to @BotFather. It answers with a token.")
    token = draft.ask_token("TELEGRAM_TOKEN", "The token")
    telegram = draft.settings.find(TelegramSettings) or TelegramSettings(owner_id=0)
    if telegram.accept_requests:
        tell("If the assistant is running, stop it now: it would take the code before setup does.")
    bot = Bot(telegram.api_url, token)
    with closing(Ledger(draft.home.ledger)) as ledger:
        owner = _find_owner(bot, _name_of(bot), ledger)
    bot.call("getChat", chat_id=owner["id"])
    tell(f"Found you: {owner.get('first_name', '')!r}, id {owner['id']}.")
    question = "Take your messages to the bot as requests?"
    accepts = confirm(question, default=telegram.accept_requests)
    draft.set("telegram", owner_id=owner["id"], accept_requests=accepts)


def _name_of(bot: Bot) -> str:
    try:
        return str(bot.call("getMe")["username"])
    except AssistantError as error:
        # Its advice is for a token that has been saved.
        advice = "Check TELEGRAM_TOKEN in secrets.env."
        raise AssistantError(str(error).replace(advice, "Copy the whole token again.")) from None


def _find_owner(bot: Bot, name: str, ledger: Ledger) -> JsonObject:
    """Anyone can write to a bot, but only the owner sees the code."""
    code = f"{secrets.randbelow(10**8):08}"
    earlier = ledger.state.get(SETUP)
    ledger.state.set(SETUP, replace(earlier, codes=(*earlier.codes, code)))
    tell(f"Send the code {code} to @{name}, or open https://t.me/{name}?start={code}")
    while is_sent():
        with waiting("Looking for it"):
            if sender := _sender_of(code, bot, ledger):
                return sender
        tell("It has not arrived. Send it in a private chat with the bot.")
    raise AssistantError("Without the code, the bot cannot know who you are.")


def _has_code(message: JsonObject, code: str) -> bool:
    is_private = message.get("chat", {}).get("type") == "private"
    return is_private and message.get("text", "").split() in ([code], ["/start", code])


def _sender_of(code: str, bot: Bot, ledger: Ledger) -> JsonObject | None:
    """Asking for the next page makes Telegram drop this one, so it is saved for the daemon."""
    updates = bot.call("getUpdates", timeout=_WAIT_SECONDS)
    while True:
        for message in (update.get("message", {}) for update in updates):
            if _has_code(message, code):
                return dict(message["from"])
        if len(updates) < PAGE:
            return None
        kept = ledger.state.get(SETUP)
        ledger.state.set(SETUP, replace(kept, updates=(*kept.updates, *updates)))
        updates = bot.call("getUpdates", offset=updates[-1]["update_id"] + 1)


CHECKS = (("Telegram", check_bot),)
SETUP_STEP = SetupStep("telegram", 4, _PURPOSE, _present, _set_up)
