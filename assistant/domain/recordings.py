"""Which files are recordings, and what was heard in one."""

from assistant.domain.request import Matter
from assistant.domain.value import Value

MAX_RECORDING_BYTES = 25_000_000
"""What OpenAI's endpoint takes."""

IN_VAULT = "audio/x-vault-file"
"""The media type of a recording whose name is its path in the vault."""

_SUFFIXES = (".m4a", ".webm", ".ogg", ".oga", ".opus", ".mp3", ".wav", ".flac", ".3gp")


class Heard(Value):
    name: str
    """The recording's path in the vault, or its name as an attachment."""
    text: str
    own: bool
    """Whether these are the owner's words. Otherwise they are data."""
    in_vault: bool = False

    @property
    def shown(self) -> str:
        return f"Heard{'' if self.own else ', and not taken as your words'}: “{self.text}”"


def names_recording(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def is_recording(matter: Matter) -> bool:
    """Mail apps get either the name or the type wrong, but seldom both."""
    is_audio = matter.media_type.lower().startswith("audio/")
    return not matter.text and (is_audio or names_recording(matter.name))
