"""The [history] settings."""

from assistant.config.fields import Section


class History(Section):
    pass
