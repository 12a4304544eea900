"""`cost`."""


def cost() -> None:
    """Show what was spent."""
