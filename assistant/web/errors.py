from assistant.domain.errors import AssistantError


class WebError(AssistantError):
    """A page or a search gave nothing. The message says why, and never quotes the address."""


class Forbidden(WebError):
    """The address rules refuse it, so trying again later will not help."""
