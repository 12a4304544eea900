"""Where a model's API is, and which key it takes."""

from collections.abc import Callable

from assistant.config.settings import Model
from assistant.domain.errors import AssistantError

KEY_NAMES = {"anthropic": "ANTHROPIC_API_KEY", "openai": "OPENAI_API_KEY"}
_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


def api_url(model: Model) -> str:
    return model.base_url or _URLS["openai" if model.provider == "openai" else "anthropic"]


def server_of(url: str) -> str:
    """The scheme and all that stands before the path, so that no look-alike compares equal."""
    return "/".join(url.split("/")[:3]).lower().removesuffix(":443")


def provider_at(model: Model) -> str | None:
    """The provider whose own server the entry calls, if it is one's."""
    server = server_of(api_url(model))
    return next((name for name, url in _URLS.items() if server_of(url) == server), None)


def key_name(model: Model) -> str | None:
    """The one secret that the entry's server gets. None: it gets none."""
    return model.key or KEY_NAMES.get(provider_at(model) or "")


def api_key(model: Model, secret: Callable[[str], str | None]) -> str | None:
    if not (name := key_name(model)):
        return None
    if not (key := (secret(name) or "").strip()):
        raise AssistantError(
            f"There is no key for {model.name}.", fix=f"Put {name} in secrets.env."
        )
    if not (key.isascii() and key.isprintable()):
        raise AssistantError(f"{name} holds characters that no key has.", fix="Paste it again.")
    return key


def key_advice(model: Model) -> str:
    """For when the server has refused the call."""
    if name := key_name(model):
        return f"Check {name} in secrets.env."
    return (
        "No key was sent to its base_url. Put that server's key in secrets.env, give its name as "
        '`key` under [[models]] in config.toml, such as key = "LOCAL_API_KEY", and restart.'
    )
