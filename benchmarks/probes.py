"""Looking at a process tree and a vault without disturbing them."""

import ctypes
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from assistant.base.home import Home
from assistant.features.search import select

PATIENCE_SECONDS = 300
_POLL_SECONDS = 0.002
_CHECKPOINT = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute('PRAGMA wal_checkpoint')"


def wait_until(condition: Callable[[], object], what: str, pause: float = 0.1) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {PATIENCE_SECONDS} s for {what}.")
        time.sleep(pause)


def moment_written(file: Path, words: str) -> float:
    """When the file first holds the words, by time.monotonic(). It is read only as it changes."""
    last_seen = None

    def holds_words() -> bool:
        nonlocal last_seen
        if not file.exists():
            return False
        status = file.stat()
        before, last_seen = last_seen, (status.st_ino, status.st_size, status.st_mtime_ns)
        return before != last_seen and words.encode() in file.read_bytes()

    wait_until(holds_words, f"{words!r} in {file.name}", _POLL_SECONDS)
    return time.monotonic()


def seconds_until_indexed(home: Path) -> float:
    """From now until the daemon records that its first index of the notes is complete."""
    started = time.monotonic()
    wait_until(
        lambda: select(Home(home), "SELECT 1 FROM state WHERE fingerprint > ''"), "the index"
    )
    return time.monotonic() - started


def memory_mib(root: psutil.Process) -> float:
    return sum(process.memory_info().rss for process in _tree(root)) / 2**20


def cpu_seconds(root: psutil.Process) -> float:
    """Exact for living processes. Of children that have ended, Linux keeps only 10 ms ticks."""
    return sum(_own_cpu(process) + _ended_children_cpu(process) for process in _tree(root))


@contextmanager
def spent_on(ledger: Path) -> Iterator[list[float]]:
    """Gives the CPU seconds and the MiB written, by the commands that are run in the block.

    The bytes include moving the ledger's log into its file. SQLite does that only every 4 MB, so a
    small job would leave it to a later one.
    """
    spent: list[float] = []
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    yield spent
    cpu = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-c", _CHECKPOINT, ledger], check=True)
    blocks = resource.getrusage(resource.RUSAGE_CHILDREN).ru_oublock - before.ru_oublock
    spent += [cpu.ru_utime + cpu.ru_stime - before.ru_utime - before.ru_stime, blocks / 2048]


def _tree(root: psutil.Process) -> list[psutil.Process]:
    return [root, *root.children(recursive=True)]


def _own_cpu(process: psutil.Process) -> float:
    """The process's CPU clock: nanoseconds, and unlike schedstat it keeps threads that ended."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock)):
        raise psutil.NoSuchProcess(process.pid)
    return time.clock_gettime(clock.value)


def _ended_children_cpu(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.children_user + times.children_system
