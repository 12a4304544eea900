"""`attention`."""


def attention() -> None:
    """Show the attention spent."""
