"""What reading a mail gives. Plain values: they compare, hash and pickle."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass(frozen=True)
class Attachment:
    """In a `Letter`, `name` is never empty and holds no directory, and text that named its
    charset is UTF-8."""

    name: str
    media_type: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Label:
    """What a mail's headers claim, for naming one that is not read."""

    sender: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class Letter:
    """The text is in five parts, of which only `words` is the sender speaking.

    `sender` is merely what From claims; see `prove`. `topic` is the subject without Re: and
    Fwd:, and is the sender's own only if `has_own_topic`. Message ids keep their angle brackets;
    `references` runs from the oldest to the mail that this one answers. With
    `signature_is_doubtful`, the signature may as well be an address that the words refer to.
    """

    sender: str
    sender_name: str
    subject: str
    topic: str
    is_reply: bool
    is_forward: bool
    has_own_topic: bool
    date: datetime | None
    message_id: str | None
    references: tuple[str, ...]
    greeting: str
    words: str
    signature: str
    quoted: str
    forwarded: str
    attachments: tuple[Attachment, ...]
    signature_is_doubtful: bool = False
