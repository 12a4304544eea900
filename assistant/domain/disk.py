"""A full disk, which is no bug and no request's fault."""

import errno
import os
from pathlib import Path

from assistant.domain.errors import Unavailable

_LEAST_FREE_BYTES = 1_000_000


class DiskFull(Unavailable):
    def __init__(self, folder: Path) -> None:
        super().__init__(
            f"The disk that holds {folder} is full.", fix="Free some space, and the work goes on."
        )


def is_disk_full(error: Exception) -> bool:
    """Whether the system or SQLite means that."""
    by_sqlite = getattr(error, "sqlite_errorname", "") in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
    return by_sqlite or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)


def has_room(folder: Path) -> bool:
    """For a worker's files. The ledger reuses its space, so it may work on where they cannot."""
    disk = os.statvfs(folder)
    free = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
    return not disk.f_blocks or free * disk.f_frsize >= _LEAST_FREE_BYTES
