"""history."""

from collections.abc import Iterator

from assistant.checks.finding import Finding
from assistant.context import Context


def check(context: Context) -> Iterator[Finding]:
    yield from ()
