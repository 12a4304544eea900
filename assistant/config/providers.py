"""Where a model's API is, and which key it takes."""

from collections.abc import Callable

from assistant.config.settings import Model
from assistant.domain.errors import AssistantError

KEY_NAMES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


def api_url(model: Model) -> str:
    return model.base_url or _URLS[model.provider]


def api_key(model: Model, secret: Callable[[str], str | None]) -> str:
    """A server of the owner's own may need none, and gets a placeholder."""
    name = KEY_NAMES[model.provider]
    key = (secret(name) or "").strip()
    if not key and not model.base_url:
        raise AssistantError(
            f"There is no key for {model.name}.", fix=f"Put {name} in secrets.env."
        )
    if not (key.isascii() and key.isprintable()):
        raise AssistantError(f"{name} holds characters that no key has.", fix="Paste it again.")
    return key or "none"
