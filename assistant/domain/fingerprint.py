"""Blanking a secret in a process that must not hold it."""

import re
import secrets

from assistant.domain.digest import digest
from assistant.domain.value import Value

_KINDS = (r"\d", r"[^\W\d]", r"\s", r"[^\w\s]")


class Fingerprint(Value):
    """Enough to recognise a secret. Like a key, it is never written to the disk."""

    name: str
    shape: str
    """A pattern of its letters, digits and other signs, which spares most of the hashing."""
    salt: str
    digest: str

    @classmethod
    def of(cls, name: str, value: str) -> "Fingerprint":
        salt = secrets.token_hex(8)
        kinds = (next(kind for kind in _KINDS if re.match(kind, sign)) for sign in value)
        return cls(name=name, shape="".join(kinds), salt=salt, digest=digest(salt + value))

    def redact(self, text: str) -> str:
        for found in re.finditer(f"(?=({self.shape}))", text):
            if digest(self.salt + found[1]) == self.digest:
                return text.replace(found[1], f"[{self.name}]")
        return text
