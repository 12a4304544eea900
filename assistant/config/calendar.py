"""The [calendar] settings."""

from assistant.config.fields import Command, Section, Url


class Calendar(Section):
    serve: str | None = None
    """Where the built-in server listens, such as "127.0.0.1:8787"."""
    public_url: Url | None = None
    """Where the phone finds what is served or pushed."""
    webdav_url: Url | None = None
    """A folder on a WebDAV server to push the feeds to."""
    push_command: Command | None = None
    """Pushes a feed elsewhere."""
    calfeed_url: Url | None = None
    """A calfeed server to push the events to."""
    todos: bool = False
    """Whether due to-dos stand in the personal feed, as all-day entries."""
    busy_urls: tuple[str, ...] = ()
    """Outside feeds that count as busy time."""
