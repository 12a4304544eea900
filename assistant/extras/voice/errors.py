"""Why no recording at all can be transcribed, until the owner has done something."""

from assistant.domain.errors import AssistantError


class NotSetUp(AssistantError):
    """Recordings wait, and are tried again at the next start."""
