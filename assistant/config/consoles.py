"""The [consoles] settings."""

from assistant.config.fields import LocalPath, Section


class Consoles(Section):
    socket: LocalPath | None = None
    """The path of tmux's socket, as for `tmux -S`. Unset: your default server."""
    sessions: tuple[str, ...] = ()
    """The only sessions that are looked at. Empty: all."""
