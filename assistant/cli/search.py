"""`search`."""


def search() -> None:
    """Search the notes and past requests, best first."""
