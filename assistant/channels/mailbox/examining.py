"""Judging and reading one mail. This runs apart from the daemon, since anyone can send bytes."""

import hashlib
import mimetypes
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

import mail
from assistant.domain.request import MAX_REQUEST_CHARACTERS

_LABEL_BYTES = 100_000


@dataclass(frozen=True)
class Examined:
    sender: str
    subject: str
    refusal: str = ""
    fingerprint: str = ""
    letter: mail.Letter | None = None
    """Its attachments are empty: their content is in `files`, in the same order."""
    files: tuple[str, ...] = ()


def examine(raw: bytes, trust: mail.Trust, attachments: Path) -> Examined:
    """A stranger's mail is never parsed beyond its headers. Raises only if DNS is down."""
    sender, subject = label(raw)
    try:
        if reason := mail.robot(raw, [trust.address] if not _is_own_owner(trust) else []):
            return Examined(sender, subject, reason)
        verdict = mail.prove(raw, trust)
        if not verdict.proven:
            return Examined(sender, subject, verdict.reason)
        if not verdict.addressed_to_us:
            reason = f"It is not addressed to {trust.address}, so anyone may have passed it on."
            return Examined(sender, subject, reason)
        letter = mail.read(raw)
    except mail.Unreadable as error:
        return Examined(sender, subject, str(error))
    files = tuple(str(_store(each, attachments)) for each in letter.attachments)
    letter = replace(
        letter,
        words=letter.words[: MAX_REQUEST_CHARACTERS + 1],
        attachments=tuple(replace(each, content=b"") for each in letter.attachments),
    )
    return Examined(sender, subject, "", verdict.fingerprint, letter, files)


def label(raw: bytes) -> tuple[str, str]:
    """The sender and the subject, as the headers claim them."""
    try:
        letter = mail.read(
            re.split(rb"\r?\n\r?\n", raw[:_LABEL_BYTES], maxsplit=1)[0] + b"\r\n\r\n"
        )
    except mail.Unreadable:
        return "", ""
    return letter.sender, letter.subject


def _is_own_owner(trust: mail.Trust) -> bool:
    return trust.address.casefold() in map(str.casefold, trust.owners)


def _store(attachment: mail.Attachment, folder: Path) -> Path:
    """Named by content, so that no sender chooses a path and a repeat stores nothing new."""
    suffix = mimetypes.guess_extension(attachment.media_type) or ""
    file = folder / f"{hashlib.sha256(attachment.content).hexdigest()[:32]}{suffix}"
    folder.mkdir(exist_ok=True)
    with file.open("wb") as stream:
        stream.write(attachment.content)
        stream.flush()
        os.fsync(stream.fileno())
    return file
