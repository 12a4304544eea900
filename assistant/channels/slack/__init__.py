"""Slack: the owner's direct conversation with a bot."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from assistant.config.settings import Slack

if TYPE_CHECKING:
    from assistant.context import Context
    from assistant.duty import Duty

SECTION = Slack


def duties(context: "Context", slack: Slack, *, once: bool) -> Iterator["Duty"]:
    # With the user's token alone, Slack is there for watches only.
    if context.secrets.get("SLACK_TOKEN") or not context.secrets.get("SLACK_USER_TOKEN"):
        from assistant.channels.slack.polling import SlackReceiver
        from assistant.channels.slack.sending import SlackCourier

        yield SlackCourier(context, slack, once=once)
        yield SlackReceiver(context, slack, once=once)
