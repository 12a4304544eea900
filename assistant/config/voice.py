"""The [voice] settings."""

from assistant.config.fields import Section


class Voice(Section):
    pass
