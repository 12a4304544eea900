"""Watching daemons that have nothing to do. All are watched at once, to share the wait."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import psutil

from benchmarks.probes import cpu_seconds, memory_mib, wait_until

# Whole minutes, since the daemon wakes once in each.
MINUTES = 2
# For the last notes to be written after the last piece of work.
_CALM_SECONDS = 5


@dataclass
class Idle:
    daemon: psutil.Process
    is_finished: Callable[[], object]
    memory: float = math.nan
    """Resident MiB of the whole tree at the end."""
    cpu: float = math.nan
    """Seconds a minute."""


def watch(idlers: Sequence[Idle]) -> None:
    wait_until(lambda: all(idle.is_finished() for idle in idlers), "the work to end")
    wait_until(lambda: not any(idle.daemon.children() for idle in idlers), "children to leave")
    time.sleep(_CALM_SECONDS)
    before = [cpu_seconds(idle.daemon) for idle in idlers]
    time.sleep(60 * MINUTES)
    for idle, spent in zip(idlers, before, strict=True):
        idle.cpu = (cpu_seconds(idle.daemon) - spent) / MINUTES
        idle.memory = memory_mib(idle.daemon)
