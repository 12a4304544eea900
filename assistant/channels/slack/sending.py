"""The Slack bot, and answers through it."""

from collections.abc import Iterator
from typing import Any

from assistant.channels.chat.sending import ChatCourier, split, token_of
from assistant.config.settings import Slack
from assistant.context import Context
from assistant.domain.message import Message
from assistant.web import slack


class SlackCourier(ChatCourier):
    name = "Slack"
    channel = "slack"
    how_to_reply = "Reply in this thread"

    def __init__(self, context: Context, section: Slack, *, once: bool) -> None:
        super().__init__(context, once=once)
        self._owner = section.owner_id

    def parts(self, text: str) -> Iterator[str]:
        return split(text, 3900, slack.encode)

    def post(self, message: Message, part: str, is_first: bool) -> None:
        asked: dict[str, Any] = message.reply_to or {}
        bot = bot_of(self.context)
        slack.call(
            *bot,
            "chat.postMessage",
            channel=asked.get("channel") or open_chat(*bot, self._owner),
            text=part,
            mrkdwn=False,
            unfurl_links=False,
            unfurl_media=False,
            **({"thread_ts": asked["thread"]} if asked else {}),
        )


def bot_of(context: Context) -> tuple[str, str]:
    """The API's address and the bot's token."""
    assert context.settings.slack
    return context.settings.slack.api_url, token_of(context, "SLACK_TOKEN")


def open_chat(api_url: str, token: str, owner_id: str) -> str:
    """The id of the bot's direct conversation with the owner."""
    return str(slack.call(api_url, token, "conversations.open", users=owner_id)["channel"]["id"])
