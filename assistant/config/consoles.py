"""The [consoles] settings."""

from assistant.config.fields import Section


class Consoles(Section):
    pass
