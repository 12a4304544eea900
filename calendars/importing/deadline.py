"""The backstop for a file that is within the size limit but endlessly intricate."""

from time import thread_time

MAX_CPU_SECONDS = 10


class Deadline:
    """Counts this thread's own work, so a busy machine does not fail an ordinary file."""

    def __init__(self) -> None:
        self._end = thread_time() + MAX_CPU_SECONDS

    def check(self) -> None:
        # Not a CalendarError, which would count against one event and let the reading go on.
        if thread_time() > self._end:
            raise TimeoutError(f"The calendar file takes over {MAX_CPU_SECONDS} seconds to read.")
