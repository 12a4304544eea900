"""Quiet commands, and one line of progress for each step."""

import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def run(*command: str | Path) -> str:
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


@contextmanager
def step(title: str) -> Iterator[list[str]]:
    """What is added to the list is printed under the title."""
    print(f"  {title}... ", end="", flush=True)
    findings: list[str] = []
    began = time.monotonic()
    try:
        yield findings
    except BaseException:
        print("FAILED", flush=True)
        raise
    print(f"ok, {time.monotonic() - began:.0f} s", *findings, sep="\n    ", flush=True)
