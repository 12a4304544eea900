"""Calling a function in a short-lived process.

The daemon stays small by never importing icalendar, httpx or the mail parsers, and a mail that
hangs or exhausts a parser takes down only the process that read it.
"""

import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

from assistant.config.environment import child_environment

P = ParamSpec("P")
R = TypeVar("R")

TIME_LIMIT_SECONDS = 120


class ChildFailed(Exception):
    """The process ended, or was ended, without a result."""


def apart(function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Returns or raises what the function does. It, its arguments and its result must pickle."""
    return call(partial(function, *args, **kwargs), seconds=TIME_LIMIT_SECONDS, detached=True)


def call(function: Callable[[], R], *, seconds: float | None, detached: bool) -> R:
    """Unless it is `detached`, the child is in our process group, and gets the group's signals."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__, str(seconds or 0)],
            input=pickle.dumps(function),
            capture_output=True,
            env=child_environment(),
            timeout=seconds,
            start_new_session=detached,
            check=True,
        )
    except subprocess.TimeoutExpired:
        raise ChildFailed(f"it took more than {seconds} seconds") from None
    except subprocess.CalledProcessError as error:
        last_words = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ChildFailed(last_words or f"it ended with status {error.returncode}") from None
    succeeded, result = pickle.loads(child.stdout)
    if not succeeded:
        raise result
    return result  # type: ignore[no-any-return]


def _serve(seconds: float) -> None:
    if seconds:  # for the case that its caller has been stopped
        signal.alarm(round(seconds) + 1)
    results, sys.stdout = sys.stdout.buffer, sys.stderr
    function = pickle.load(sys.stdin.buffer)
    try:
        reply = (True, function())
    except Exception as error:
        reply = (False, error)
    pickle.dump(reply, results)
    results.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
