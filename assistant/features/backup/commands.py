"""`backup` and `restore`. A restore checks all of the backup before it sets anything aside."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from assistant.base.errors import AssistantError, UsageError
from assistant.base.home import Home, Wakeup
from assistant.base.secrets import Secrets
from assistant.base.settings import Settings
from assistant.core.config import read_secrets, read_settings
from assistant.core.context import Context
from assistant.features.backup import archive
from assistant.features.backup.service import AUDIT_LOGS
from assistant.features.backup.takeover import carry_over
from assistant.ledger import Ledger
from assistant.ledger.database import DamagedLedger, NewerLedger, witness_of
from assistant.terminal import say
from assistant.vault.private_places import PRIVATE_PLACES, PrivatePlaces
from assistant.vault.swap import sync_folder

_PATIENCE_SECONDS = 60


def backup(
    target: Annotated[
        Path | None,
        typer.Argument(help="A new file, or a folder. Default: backups/ in the home."),
    ] = None,
    with_secrets: Annotated[
        bool, typer.Option("--with-secrets", help="Put secrets.env in too, unencrypted.")
    ] = False,
) -> None:
    """Copy the home into one file, also while the assistant runs, and print its path."""
    file = archive.back_up(Context.open(Home.locate()), target, with_secrets=with_secrets)
    say(file)
    secrets = "It holds your secrets" if with_secrets else "secrets.env is not in it"
    say(f"{secrets}. Keep it private, and on another disk.", aside=True)


def restore(
    file: Annotated[Path, typer.Argument(help="A file that `backup` made.")],
    keep_settings: Annotated[
        bool, typer.Option("--keep-settings", help="Leave the present config.toml as it is.")
    ] = False,
) -> None:
    """Put a backup in the home's place, also while the assistant runs. The vault stays."""
    say(*restore_backup(Home.locate(), file.expanduser(), keep_settings=keep_settings))


def restore_backup(home: Home, file: Path, *, keep_settings: bool) -> list[str]:
    """Returns what the owner is told. The present home may be damaged, newer or gone."""
    if not file.is_file():
        raise UsageError(f"There is no file {file}.", fix="Name one that `assistant backup` made.")
    home.root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".restore-", dir=home.root) as scratch:
        staged = Home(Path(scratch))
        manifest = archive.unpack(file, staged.root)
        if keep_settings:
            staged.config.unlink()
        # A log only ever grows, and a server presents the certificate that was trusted last.
        for newer in (*home.root.glob(AUDIT_LOGS), *home.root.glob(archive.CERTIFICATES)):
            (staged.root / newer.name).unlink(missing_ok=True)
        settings = _settings(home, staged, file)
        has_secrets, was_running = staged.secrets.exists(), home.has_daemon()
        with _daemon_aside(home):
            now = datetime.now(settings.zone)
            with _checked_ledger(staged, read_secrets(home, settings), file) as ledger:
                told = list(carry_over(ledger, home, staged, manifest, settings, now))
            if private := ", ".join(_keep_private(home, staged, settings)):
                told.append(f"These folders became private since, and stay so: {private}.")
            with home.lock("delivery", wait=True):
                if aside := _swap(home, staged, f"before-restore-{now:%Y-%m-%d-%H%M%S}"):
                    told.insert(0, f"What it replaced is in {aside}.")
    if not has_secrets:
        kept = "Your secrets stay as they are."
        told.append(kept if home.secrets.exists() else f"Put your keys in {home.secrets}.")
    told += (
        f"No backup holds the sign-in with Microsoft. Sign in again: `assistant setup {part}`."
        for part in manifest.signed_in
        if not (home.root / f"{part}{archive.SIGN_IN}").exists()
    )
    if was_running:
        told.append("The assistant starts anew by itself. Check it with `assistant doctor`.")
    else:
        told.append("Next: `assistant doctor`, then start the assistant.")
    return [f"Restored the backup of {manifest.made[:16].replace('T', ' ')}.", *told]


@contextmanager
def _daemon_aside(home: Home) -> Iterator[None]:
    """A running daemon ends its turn, and starts anew afterwards, however the restore ends."""
    with home.lock("restore", wait=True), closing(Wakeup(home.wakeup)) as wakeup:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with home.lock("daemon", wait=False) as is_gone:
                if is_gone:
                    yield
                    return
            wakeup.send()
            time.sleep(0.2)
    raise AssistantError(
        "The assistant is busy and did not make way, so nothing was restored.",
        fix="Stop it first: Ctrl-C, or `systemctl --user stop vault-assistant`.",
    )


def _settings(home: Home, staged: Home, file: Path) -> Settings:
    """The vault must be there, since its log tells what was done after the backup."""
    if not staged.config.exists():
        settings = read_settings(home.config)
    else:
        try:
            settings = read_settings(staged.config, folder=home.root)
        except UsageError as error:
            cause = f"holds settings that cannot be used here ({error})"
            raise archive.BadBackup(file, cause, "--keep-settings does without them.") from None
    if not settings.vault.is_dir():
        naming = (
            f"correct `vault` in {home.config}"
            if home.config.exists()
            else "run `assistant init VAULT`"
        )
        raise archive.BadBackup(
            file,
            f"needs its vault, and there is no {settings.vault}",
            f"Put the vault there first. If it has moved, {naming},"
            " and then restore with --keep-settings.",
        )
    return settings


@contextmanager
def _checked_ledger(staged: Home, secrets: Secrets, file: Path) -> Iterator[Ledger]:
    witness_of(staged.ledger).touch()  # An empty file must not be taken for a new ledger.
    try:
        with closing(Ledger(staged.ledger, secrets)) as ledger:
            ledger.check()
            yield ledger
    except NewerLedger:
        cause = "was made by a newer Vault Assistant"
        raise archive.BadBackup(file, cause, "Update this one.") from None
    except DamagedLedger:
        raise archive.BadBackup(file, "holds a damaged ledger") from None


def _keep_private(home: Home, staged: Home, settings: Settings) -> list[str]:
    """What has become private since stays so. Returns what it added to `private_folders`."""
    if all((each.root / PRIVATE_PLACES).exists() for each in (home, staged)):
        # What only the present record knows as public is looked at anew.
        with suppress(AssistantError):
            places = PrivatePlaces(home).all().items()
            PrivatePlaces(staged).change({}, {path: p for path, p in places if p.state != "public"})
    present: tuple[str, ...] = ()
    with suppress(AssistantError):
        present = read_settings(home.config).recall.private_folders
    added = [entry for entry in present if entry not in settings.recall.private_folders]
    if added:
        import tomlkit

        document = tomlkit.parse(staged.config.read_text(encoding="utf-8-sig"))
        document.setdefault("recall", {})
        document["recall"]["private_folders"] = [*settings.recall.private_folders, *added]
        staged.config.write_text(document.as_string(), encoding="utf-8")
    return added


def _swap(home: Home, staged: Home, name: str) -> Path | None:
    """The ledger leaves first and arrives last. Cut off in between, no command will run."""
    arriving = sorted(staged.root.iterdir(), key=lambda path: path.name == archive.LEDGER)
    databases = (archive.LEDGER, home.search_index.name)
    names = [
        *(database + suffix for database in databases for suffix in ("", "-wal", "-shm")),
        *archive.FOLDERS,
        *(name for name in (archive.SETTINGS, archive.SECRETS) if (staged.root / name).exists()),
    ]
    leaving = [home.root / name for name in names if os.path.lexists(home.root / name)]
    aside = archive.unused(home.backups, name) if leaving else None
    os.sync()  # What was unpacked must be on the disk before anything gives way to it.
    if aside:
        aside.mkdir(mode=0o700, parents=True)
        for path in leaving:
            shutil.move(path, aside)
    for path in arriving:
        path.replace(home.root / path.name)
    sync_folder(home.root)
    return aside


COMMANDS = (backup, restore)
