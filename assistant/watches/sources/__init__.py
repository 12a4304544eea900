"""The kinds of thing that can be watched. A new kind is one module here, named in SOURCES."""

from assistant.watches.sources import consoles, mail, slack, web
from assistant.watches.sources.source import Source

SOURCES = (consoles.SOURCE, mail.SOURCE, slack.SOURCE, web.SOURCE)
"""The first that knows an address gets it."""


def source_of(address: str) -> Source | None:
    return next((source for source in SOURCES if source.address.fullmatch(address)), None)
