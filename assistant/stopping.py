"""Stopping on SIGTERM and SIGINT: cleanly where that is quick, and in time whatever happens."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGTERM, signal.SIGINT)
_GRACE_SECONDS = 3.5


@contextmanager
def stop_signals(wake: Callable[[], None]) -> Iterator[Callable[[], bool]]:
    """Yields a function that tells whether a stop was asked for.

    If the block has not ended after the grace time, the process exits where it stands. That is a
    kill, which every step is built to survive.
    """
    asked, ended = threading.Event(), threading.Event()
    reading, writing = os.pipe()
    os.set_blocking(writing, False)

    # In a thread, because a handler cannot run while the main one waits inside SQLite.
    def enforce() -> None:
        with open(reading, "rb", buffering=0) as numbers:  # noqa: PTH123
            while number := numbers.read(1):
                if number[0] in _SIGNALS:
                    asked.set()
                    wake()
                    if not ended.wait(_GRACE_SECONDS):
                        os._exit(0)

    threading.Thread(target=enforce, name="Stopping", daemon=True).start()
    handlers = {number: signal.signal(number, lambda *_: None) for number in _SIGNALS}
    previous = signal.set_wakeup_fd(writing)
    try:
        yield asked.is_set
    finally:
        ended.set()
        signal.set_wakeup_fd(previous)
        os.close(writing)
        for number, handler in handlers.items():
            signal.signal(number, handler)
