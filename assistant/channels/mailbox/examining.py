"""Judging and reading one mail. This runs apart from the daemon, since anyone can send bytes."""

import hashlib
import mimetypes
import os
from dataclasses import dataclass, replace
from pathlib import Path

import mail


@dataclass(frozen=True)
class Proven:
    fingerprint: str
    letter: mail.Letter
    """Its attachments are empty: their content is in `files`, in the same order."""
    files: tuple[str, ...]


@dataclass(frozen=True)
class Refused:
    reason: str
    is_news: bool = True
    """False for what an owner's own mailbox holds anyway, which is not listed."""


def examine(raw: bytes, trust: mail.Trust, attachments: Path) -> Proven | Refused:
    """A stranger's mail is never parsed beyond its headers. Raises only if DNS or disk fail."""
    try:
        if refused := _objection(raw, trust):
            return refused
        letter = mail.without_secret(mail.read(raw), trust.secret)
    except mail.Unreadable as error:
        return Refused(str(error))
    files = tuple(str(_store(each, attachments)) for each in letter.attachments)
    emptied = tuple(replace(each, content=b"") for each in letter.attachments)
    return Proven(mail.fingerprint(raw), replace(letter, attachments=emptied), files)


def _objection(raw: bytes, trust: mail.Trust) -> Refused | None:
    is_ours_alone = not trust.shares_mailbox
    if reason := mail.robot(raw, [trust.address] if is_ours_alone else []):
        return Refused(reason, is_ours_alone)
    verdict = mail.prove(raw, trust)
    if not verdict.proven:
        was_meant = verdict.addressed_to_us and trust.is_owner(verdict.sender)
        return Refused(verdict.reason, is_ours_alone or was_meant)
    if not verdict.addressed_to_us:
        reason = "It was written to somebody else, who may have passed it on."
        return Refused(f"{reason} Put {trust.address} in To or Cc.", is_ours_alone)
    return None


def _store(attachment: mail.Attachment, folder: Path) -> Path:
    """Named by content, so that no sender chooses a path and a repeat stores nothing new."""
    suffix = mimetypes.guess_extension(attachment.media_type) or ""
    file = folder / f"{hashlib.sha256(attachment.content).hexdigest()[:32]}{suffix}"
    folder.mkdir(exist_ok=True)
    # A worker may be reading the earlier copy.
    with (partial := folder / ".partial").open("wb") as stream:
        stream.write(attachment.content)
        stream.flush()
        os.fsync(stream.fileno())
    return partial.replace(file)
