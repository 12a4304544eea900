"""`feed`."""


def feed() -> None:
    """Print the addresses to subscribe to."""
