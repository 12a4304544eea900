"""One run of the sync client, from its start until it exits, hangs or is stopped."""

import os
import select
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from assistant.config.environment import child_environment
from assistant.config.settings import Sync
from assistant.sync.progress import Progress

_GRACE_SECONDS = 3
# A process that the client left behind can keep its output open, which hides its exit.
_LOOK_SECONDS = 5.0
# Leads the client's process group and ends it when our end of its input closes, which the kernel
# sees to even after kill -9. A client that outlived us would hold the vault's lock.
_KEEPER = f"trap '' TERM HUP; read _; kill -TERM 0; sleep {_GRACE_SECONDS}; kill -KILL 0"


def client_environment() -> dict[str, str]:
    its_own = {k: v for k, v in os.environ.items() if k.startswith(("OBSIDIAN_", "NODE_"))}
    return child_environment() | its_own


class ClientProcess:
    """Calls `wake`, from a thread of its own, when the sync becomes fresh and when the run ends."""

    def __init__(self, sync: Sync, vault: Path, wake: Callable[[], None]) -> None:
        self.started = time.monotonic()
        self.progress = Progress(self.started)
        self.ended = False
        self.status: int | None = None
        """Once it has ended: its exit status, or None if it hung."""
        self._hang_seconds, self._wake = sync.hang_seconds, wake
        self._ending = threading.Lock()
        self._launch(sync.command, vault)
        self._reader = threading.Thread(target=self._follow, name="Sync", daemon=True)
        self._reader.start()

    def is_fresh(self) -> bool:
        return not self.ended and self.progress.is_fresh(time.monotonic())

    def stop(self) -> None:
        self._end_group()
        self._reader.join()

    def _launch(self, command: tuple[str, ...], vault: Path) -> None:
        self._keeper = subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            process_group=0,
        )
        try:
            self._client = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                cwd=vault,
                env=client_environment(),
                process_group=self._keeper.pid,
            )
        except BaseException:
            self._kill_group()
            raise

    def _follow(self) -> None:
        assert self._client.stdout
        try:
            with self._client.stdout as output:
                self._read(output.fileno())
                with suppress(subprocess.TimeoutExpired):
                    self.status = self._client.wait(min(self._patience(), _GRACE_SECONDS))
                self._end_group()
        finally:
            self.ended = True
            self._wake()

    def _read(self, output: int) -> None:
        while seconds := self._patience():
            if select.select([output], [], [], min(seconds, _LOOK_SECONDS))[0]:
                if not (data := os.read(output, 65536)):
                    return
                was_fresh = self.is_fresh()
                self.progress.read(data, time.monotonic())
                if self.is_fresh() and not was_fresh:
                    self._wake()
            elif self._client.poll() is not None:
                return

    def _patience(self) -> float:
        return max(self.progress.advanced_at + self._hang_seconds - time.monotonic(), 0)

    def _end_group(self) -> None:
        """SIGTERM first, on which the client gives up its lock."""
        with self._ending:
            if self._keeper.returncode is not None:
                return  # the group's number may be someone else's by now
            with suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(self._keeper.pid, signal.SIGTERM)
                self._client.wait(_GRACE_SECONDS)
            self._kill_group()
            self._client.kill()
            self._client.wait()

    def _kill_group(self) -> None:
        with suppress(OSError):
            os.killpg(self._keeper.pid, signal.SIGKILL)
        self._keeper.communicate()
