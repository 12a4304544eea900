"""The [newspaper] settings."""

from assistant.config.fields import Section


class Newspaper(Section):
    pass
