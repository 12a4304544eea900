"""The Slack app's tokens, and the owner's id, which they copy from their own profile."""

from assistant.channels.slack.sending import open_chat
from assistant.config.settings import Slack
from assistant.domain.errors import AssistantError
from assistant.setup.draft import Draft
from assistant.setup.prompts import ask
from assistant.setup.terminal import tell
from assistant.web.slack import call

PURPOSE = "Direct messages to a Slack app of your own are requests, and threads can be watched."


def present(draft: Draft) -> str:
    return f"member {draft.settings.slack.owner_id}" if draft.settings.slack else ""


def set_up(draft: Draft) -> None:
    tell(
        "Make an app at https://api.slack.com/apps, switch on its Messages tab, and install it"
        " with the bot scopes im:history, im:write, chat:write, reactions:write and files:read."
    )
    slack = draft.settings.slack or Slack(owner_id="")
    token = _checked(draft, slack, "SLACK_TOKEN", "The bot token, to take requests")
    owner = ask("Your member id (your profile, ⋮, Copy member ID)", slack.owner_id or None)
    if token:
        chat = open_chat(slack.api_url, token, owner)
        call(slack.api_url, token, "conversations.history", channel=chat, limit=1)
    if not (_checked(draft, slack, "SLACK_USER_TOKEN", "A user token, to watch threads") or token):
        raise AssistantError("Slack needs at least one of the two tokens.")
    draft.set("slack", owner_id=owner)


def _checked(draft: Draft, slack: Slack, name: str, question: str) -> str:
    if token := draft.ask_token(name, question, optional=True):
        call(slack.api_url, token, "auth.test")
    return token
