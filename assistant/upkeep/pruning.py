"""Deleting run folders and stored attachments that no request needs any more."""

import shutil
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from assistant.context import Context

RUNS_KEPT = timedelta(days=30)
ATTACHMENTS_KEPT = timedelta(days=90)


def prune(context: Context, now: datetime, most: int | None) -> bool:
    """Returns whether it stopped at `most`."""
    home, files = context.home, context.ledger.files
    old = [
        *islice(_unneeded(home.runs, now - RUNS_KEPT, files.live_requests), most),
        *islice(_unneeded(home.attachments, now - ATTACHMENTS_KEPT, files.live_attachments), most),
    ][:most]
    for path in old:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    return len(old) == most


def _unneeded(
    folder: Path, since: datetime, needed: Callable[[datetime], set[str]]
) -> Iterator[Path]:
    """Its own age counts too, as a file is stored before its request is."""
    live = None
    for path in folder.glob("*"):
        try:
            is_old = path.lstat().st_mtime < since.timestamp()
        except FileNotFoundError:
            continue
        if is_old:
            live = needed(since) if live is None else live
            if path.name not in live:
                yield path
