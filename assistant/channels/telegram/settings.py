"""The [telegram] settings."""

from assistant.config.fields import Section, Url


class Telegram(Section):
    owner_id: int
    """Your numeric Telegram id."""
    accept_requests: bool = False
    """Whether your messages to the bot are requests."""
    api_url: Url = "https://api.telegram.org"
    """The Bot API."""
