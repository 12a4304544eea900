"""Short, stable names for texts."""

import hashlib
from functools import lru_cache

_LONG = 10_000


def digest(text: str, length: int = 20) -> str:
    return (_of_long(text) if len(text) > _LONG else _of(text))[:length]


def _of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


# One write asks several times for its note as it was, and as it will be.
_of_long = lru_cache(maxsize=2)(_of)
