"""Taking the secret of a plus-address out of a mail, where quotes and forwards repeat it."""

import re
from dataclasses import replace

from mail.letter import Attachment, Letter

# Quoting, iCalendar and quoted-printable all break lines in mid-word.
_WRAP = r"(?:=?\r?\n[ \t>]{0,20})?"
# A shorter secret is taken out only as part of an address: alone, it may be an ordinary word.
_SHORTEST_BARE = 12
_TEXTS = ("sender_name", "subject", "topic", "words", "signature", "quoted", "forwarded")


def hide_secret(text: str, secret: str | None) -> str:
    """`name+secret@domain` becomes `name@domain`, in any letter case and inside links too."""
    return re.sub(_pattern(secret), "", text) if secret else text


def without_secret(letter: Letter, secret: str | None) -> Letter:
    """Covers attachments that are text. A PDF or an image that shows the secret keeps it."""
    if not secret:
        return letter
    texts = {name: hide_secret(getattr(letter, name), secret) for name in _TEXTS}
    attachments = tuple(_attachment(each, secret) for each in letter.attachments)
    return Letter(**{**vars(letter), **texts, "attachments": attachments})


def _attachment(attachment: Attachment, secret: str) -> Attachment:
    content = attachment.content
    if not content.startswith(b"%PDF-") and b"\0" not in content:
        content = re.sub(_pattern(secret).encode(), b"", content)
    name = hide_secret(attachment.name, secret) or "attachment"
    return replace(attachment, name=name, content=content)


def _pattern(secret: str) -> str:
    plus = rf"(?:(?:\+|%2B){_WRAP})" + ("?" if len(secret) >= _SHORTEST_BARE else "")
    return f"(?i){plus}{_WRAP.join(map(re.escape, secret))}"
