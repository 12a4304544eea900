"""The test mail that `setup` asks for. Whenever it arrives, it is no request."""

import re
import secrets

_SUBJECT = re.compile(r"setup code (\d{8})\.?", re.IGNORECASE)


def new_subject() -> str:
    return f"Setup code {secrets.randbelow(10**8):08}"


def code_in(subject: str) -> str | None:
    match = _SUBJECT.fullmatch(" ".join(subject.split()))
    return match[1] if match else None
