"""The [voice] settings."""

from typing import Annotated

from assistant.config.fields import Check, NonNegativeFloat, PositiveFloat, Section, Url


def _language(code: str) -> str:
    if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
        raise ValueError('give a language code, such as "en"')
    return code.lower()


class Voice(Section):
    base_url: Url | None = None
    """An OpenAI-compatible endpoint, with `VOICE_API_KEY`. Unset: Whisper on this machine."""
    model: str | None = None
    """The endpoint's name for it (unset: `whisper-1`). On this machine, a name on Hugging Face or
    a folder (unset: `openai/whisper-base`)."""
    language: Annotated[str, Check(_language)] | None = None
    """What you speak, such as `en`. Unset: it is detected."""
    max_minutes: PositiveFloat = 10
    """A longer recording is refused."""
    price_per_minute: NonNegativeFloat = 0.006
    """Dollars that the endpoint charges. They count towards the budget."""

    @property
    def model_name(self) -> str:
        return self.model or ("whisper-1" if self.base_url else "openai/whisper-base")
