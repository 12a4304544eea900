"""The format of a backup: a zip file of the home's state, with a manifest."""

import json
import re
import shutil
import stat
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from assistant.domain.codec import decode
from assistant.domain.errors import AssistantError
from assistant.domain.value import Value
from assistant.extras.consoles.audit import AUDIT_FILE
from assistant.vault.private_places import PRIVATE_PLACES

FORMAT = 1
MANIFEST = "backup.json"
LEDGER, SETTINGS, SECRETS = "ledger.sqlite", "config.toml", "secrets.env"
FOLDERS = ("attachments", "runs", "history.git")

_PART = r"(?!\.\.?(?:/|$))[^/\0]+"
# Of the repository only its data: its settings and hooks could run commands.
_MEMBER = re.compile(
    "|".join(map(re.escape, (LEDGER, SETTINGS, SECRETS, AUDIT_FILE, PRIVATE_PLACES)))
    + rf"|(?:attachments|runs)(?:/{_PART})+"
    r"|history\.git/(?:packed-refs|objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/pack-\w+\.(?:pack|idx))"
    rf"|refs(?:/{_PART})+(?<!\.lock))"
)
_MANIFEST_BYTES = 10_000


class Manifest(Value):
    format: int
    made: str
    """An ISO time."""
    attachments: Path
    """Their folder, as the ledger names it."""


class BadBackup(AssistantError):
    def __init__(self, file: Path, cause: str, fix: str = "Try another backup.") -> None:
        super().__init__(f"{file} {cause}. Nothing was changed.", fix=fix)


def belongs(name: str) -> bool:
    """Whether a backup holds the file with this path in the home."""
    return _MEMBER.fullmatch(name) is not None


def unpack(file: Path, folder: Path) -> Manifest:
    """Into an empty folder. Every checksum is verified, and only plain files are made."""
    try:
        with ZipFile(file) as archive:
            # Other methods are unpacked in one piece, however large.
            if {member.compress_type for member in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
                raise BadBackup(file, "is compressed as no backup is")
            manifest = _manifest(file, archive)
            members = [m for m in archive.infolist() if m.filename != MANIFEST and not m.is_dir()]
            _inspect(file, members, folder)
            for member in members:
                target = folder / member.filename
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, target.open("xb") as copy:
                    target.chmod(0o600)
                    shutil.copyfileobj(source, copy)
    except (BadZipFile, EOFError, zlib.error, ValueError, RuntimeError, OSError) as error:
        raise BadBackup(file, f"cannot be unpacked as a backup: {error}") from None
    return manifest


def _manifest(file: Path, archive: ZipFile) -> Manifest:
    if not {MANIFEST, LEDGER, SETTINGS} <= set(archive.namelist()):
        raise BadBackup(file, "is not a backup", "Name a file that `assistant backup` made.")
    with archive.open(MANIFEST) as stream:
        text = stream.read(_MANIFEST_BYTES)
    match json.loads(text):
        case {"format": int(number)} if number > FORMAT:
            raise BadBackup(file, "was made by a newer Vault Assistant", "Update this one.")
    return decode(Manifest, text)


def _inspect(file: Path, members: list[ZipInfo], folder: Path) -> None:
    for member in members:
        if not belongs(member.filename) or stat.S_ISLNK(member.external_attr >> 16):
            raise BadBackup(file, f"holds {member.filename[:100]!r}, which no backup does")
    # zipfile never gives out more than a member's declared size.
    size = sum(member.file_size for member in members)
    if size > shutil.disk_usage(folder).free * 0.9:
        cause = f"unpacks to {size / 1e6:,.0f} MB, more than the disk has room for"
        raise BadBackup(file, cause, "Free some space.")
