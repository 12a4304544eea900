"""Notes that are named after another, as "Inbox 2.md" is.

iCloud, Google Drive and OneDrive name their conflict copies so, but people name notes so too.
"""

import re
from contextlib import suppress

from assistant.domain.errors import AssistantError
from assistant.vault.lines import split_lines, trim
from assistant.vault.properties import properties_end
from assistant.vault.store import Vault

# "Inbox 1" is what Obsidian calls a duplicate that the owner made.
_NUMBER = r" [2-9]| [1-9]\d| ?\(\d\d?\)"
_SUFFIX = re.compile(rf"(?:{_NUMBER})*(?:-.+|[ _.].*(?:conflict|konflikt).*)?", re.IGNORECASE)
_DEVICES = (
    "desktop|laptop|notebook|pc|computer|rechner|workstation|server|nas|host|surface|thinkpad"
    "|i?mac(?:book|mini)?|mb[ap]|i?phone|handy|ipad|tablet|android|pixel|galaxy|r?pi|raspi"
    "|raspberry(?:pi)?|ubuntu|debian|linux|win(?:dows)?|conflict(?:ed)?|konflikt"
)
# Windows writes the name of a computer in capitals.
_BY_MACHINE = re.compile(
    rf"(?:{_NUMBER})+$|-[A-Z][A-Z\d-]{{3,}}$|(?i:.*(?<![a-zäöüß])(?:{_DEVICES})(?![a-zäöüß]))"
)


def is_named_after(path: str, note: str) -> bool:
    suffix = _suffix(path, note)
    return bool(suffix and _SUFFIX.fullmatch(suffix))


def looks_like_copy(vault: Vault, path: str, note: str) -> bool:
    """Of one that `is_named_after` the note: a number or a device ends its name, or it begins as
    the note does, or most of its lines stand there too."""
    if _BY_MACHINE.match(_suffix(path, note)):
        return True
    with suppress(AssistantError):
        if (lines := _lines(vault, path)) and (original := _lines(vault, note)):
            shared = set(lines).intersection(original)
            return lines[0] == original[0] or 2 * len(shared) > len(set(lines))
    return False


def _suffix(path: str, note: str) -> str:
    stem = note.removesuffix(".md")
    suffix = path[len(stem) : -len(".md")]
    return suffix if path == f"{stem}{suffix}.md" and "/" not in suffix else ""


def _lines(vault: Vault, path: str) -> list[str]:
    """Without the properties, which a plugin may give to every note alike."""
    lines = split_lines(vault.read(path) or "")
    return [text for line in lines[properties_end(lines) :] if (text := trim(line))]
