"""Making a backup, with or without a running daemon."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from assistant.context import Context
from assistant.domain.codec import encode
from assistant.domain.errors import UsageError
from assistant.extras.consoles.audit import AUDIT_FILE
from assistant.upkeep import archive
from assistant.upkeep.blanking import blank_new_secrets
from assistant.vault.private_places import PRIVATE_PLACES
from assistant.vault.swap import sync_folder


def back_up(context: Context, target: Path | None, *, with_secrets: bool) -> Path:
    """`target` is a file or a folder. The backup appears whole or not at all."""
    home, now = context.home, context.clock.now()
    file = _new_file(context, target, now)
    context.ledger.check()
    blank_new_secrets(context, now)
    manifest = archive.Manifest(
        format=archive.FORMAT, made=now.isoformat(timespec="seconds"), attachments=home.attachments
    )
    with (
        TemporaryDirectory(prefix=".backup-", dir=home.root) as scratch,
        NamedTemporaryFile(prefix=".backup-", dir=file.parent, delete=False) as partial,
    ):
        try:
            with ZipFile(partial, "w", ZIP_DEFLATED, strict_timestamps=False) as zipped:
                zipped.writestr(archive.MANIFEST, encode(manifest))
                _fill(zipped, context, Path(scratch), with_secrets=with_secrets)
            partial.flush()
            os.fsync(partial.fileno())
            Path(partial.name).replace(file)
        finally:
            Path(partial.name).unlink(missing_ok=True)
    sync_folder(file.parent)
    return file


def _fill(zipped: ZipFile, context: Context, scratch: Path, *, with_secrets: bool) -> None:
    home = context.home
    # The ledger knows how far the history has got, so the two are taken together.
    # Its branches go first, so that a fetch meanwhile leaves none without its commits.
    with home.lock("delivery", wait=True):
        context.ledger.copy_to(scratch / archive.LEDGER)
        _add(zipped, home.root, _files(home.history / "refs", home.history))
    zipped.write(scratch / archive.LEDGER, archive.LEDGER)
    with home.lock("private", wait=True):
        _add(zipped, home.root, [home.root / PRIVATE_PLACES])
    zipped.write(home.config, archive.SETTINGS)
    _add(zipped, home.root, [home.root / AUDIT_FILE, *_files(home.attachments, home.runs)])
    if with_secrets and home.secrets.exists():
        zipped.write(home.secrets, archive.SECRETS)


def _files(*folders: Path) -> Iterator[Path]:
    """Each once, folder by folder. Links are not followed."""
    found = (Path(at, name) for top in folders for at, _, names in os.walk(top) for name in names)
    return (path for path in dict.fromkeys(found) if path.is_file() and not path.is_symlink())


def _add(zipped: ZipFile, root: Path, files: Iterable[Path]) -> None:
    for file in files:
        name = file.relative_to(root).as_posix()
        # The daemon prunes, and a worker may leave a file whose name is no text.
        with suppress(FileNotFoundError):
            if archive.belongs(name) and name.isprintable():
                zipped.write(file, name)


def _new_file(context: Context, target: Path | None, now: datetime) -> Path:
    if target is None:
        target = context.home.backups
        target.mkdir(mode=0o700, exist_ok=True)
    target = target.expanduser().absolute()
    if target.resolve().is_relative_to(context.vault.root.resolve()):
        raise UsageError(
            f"{target} is inside the vault, where your mail and feed addresses would be synced.",
            fix="Name a place outside it.",
        )
    if target.is_dir():
        return unused(target, f"assistant-{now:%Y-%m-%d-%H%M%S}", ".zip")
    if target.exists():
        raise UsageError(f"{target} exists already.", fix="Name a new file, or a folder.")
    if not target.parent.is_dir():
        raise UsageError(f"There is no folder {target.parent}.", fix="Make or mount it first.")
    return target


def unused(folder: Path, stem: str, suffix: str = "") -> Path:
    path, number = folder / f"{stem}{suffix}", 1
    while path.exists():
        path = folder / f"{stem}-{(number := number + 1)}{suffix}"
    return path
