"""Judging and reading one mail. This runs apart from the daemon, since anyone can send bytes."""

from dataclasses import dataclass, replace
from pathlib import Path

import mail
from assistant.channels.attachments import store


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
    files = tuple(
        str(store(each.content, each.media_type, attachments)) for each in letter.attachments
    )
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
