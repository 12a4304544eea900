"""A small disk that can really run full: a tmpfs in a mount namespace of our own."""

import errno
import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager

_UNSHARE = ["unshare", "--map-root-user", "--mount"]
_INSIDE = "IN_OWN_MOUNT_NAMESPACE"
_PAGE = 4096


def enter_namespace():
    """Starts this program anew in one, if the machine permits that."""
    if _INSIDE in os.environ or not shutil.which("unshare"):
        return
    probe = [*_UNSHARE, "mount", "-t", "tmpfs", "none", tempfile.gettempdir()]
    if not subprocess.run(probe, capture_output=True, check=False).returncode:
        os.execvpe("unshare", [*_UNSHARE, *sys.orig_argv], {**os.environ, _INSIDE: "1"})


class Disk:
    """Outside the namespace it is a plain folder, which cannot be filled."""

    def __init__(self, folder, megabytes=128):
        self.folder, self.can_fill = folder, _INSIDE in os.environ
        self._mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "none", folder]

    def __enter__(self):
        self.folder.mkdir()
        if self.can_fill:
            subprocess.run(self._mount, check=True)
        return self

    def __exit__(self, *_):
        if self.can_fill:
            subprocess.run(["umount", "--lazy", self.folder], check=True)

    @contextmanager
    def full(self, spare_pages):
        """A few spare pages move the first ENOSPC to a later write."""
        assert self.can_fill
        ballast = self.folder / "ballast"
        with ballast.open("wb", buffering=0) as file:
            try:
                while True:
                    file.write(bytes(256 * _PAGE))
            except OSError as error:
                assert error.errno == errno.ENOSPC
            file.truncate(max(file.tell() - spare_pages * _PAGE, 0))
        try:
            yield
        finally:
            ballast.unlink()
