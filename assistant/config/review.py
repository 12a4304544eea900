"""The [review] settings."""

from assistant.config.fields import Section


class Review(Section):
    pass
