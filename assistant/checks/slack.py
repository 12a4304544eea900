"""Slack's tokens, and whether the bot can read the owner's messages. Nothing is sent."""

from collections.abc import Iterator

from assistant.channels.slack.sending import bot_of, open_chat
from assistant.checks.finding import Finding, fine
from assistant.context import Context
from assistant.web.slack import call


def tokens(context: Context) -> Iterator[Finding]:
    if not (slack := context.settings.slack):
        return
    if user_token := context.secrets.get("SLACK_USER_TOKEN"):
        team = call(slack.api_url, user_token, "auth.test").get("team", "the workspace")
        yield fine(f"SLACK_USER_TOKEN is accepted by {team}.")
    if context.secrets.get("SLACK_TOKEN") or not user_token:
        bot = bot_of(context)
        name = call(*bot, "auth.test").get("user", "The bot")
        call(*bot, "conversations.history", channel=open_chat(*bot, slack.owner_id), limit=1)
        yield fine(f"{name} can read its messages from {slack.owner_id}.")
