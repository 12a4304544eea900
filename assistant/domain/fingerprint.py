"""Blanking a secret in a process that must not hold it."""

import secrets

from assistant.domain.digest import digest
from assistant.domain.value import Value


class Fingerprint(Value):
    """Enough to recognise a secret. Like a key, it is never written to the disk."""

    name: str
    length: int
    salt: str
    digest: str

    @classmethod
    def of(cls, name: str, value: str) -> "Fingerprint":
        salt = secrets.token_hex(8)
        return cls(name=name, length=len(value), salt=salt, digest=digest(salt + value))

    def redact(self, text: str) -> str:
        """It takes one hash for each character, which is too slow for more than a prompt."""
        for start in range(len(text) - self.length + 1):
            piece = text[start : start + self.length]
            if digest(self.salt + piece) == self.digest:
                return text.replace(piece, f"[{self.name}]")
        return text
