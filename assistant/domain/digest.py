"""Short, stable names for texts."""

import hashlib


def digest(text: str, length: int = 20) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]
