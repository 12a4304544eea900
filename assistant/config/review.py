"""The [review] settings."""

from typing import Literal

from assistant.config.fields import PositiveFloat, PositiveInt, Section


class Review(Section):
    mode: Literal["automatic", "propose", "off"] = "automatic"
    """`propose`: every change waits for your approval. `off`: no review, even if you ask."""
    after_hours: PositiveFloat = 3
    """The least time from one review to the next that you did not ask for."""
    new_requests: PositiveInt = 10
    """How many requests to a model are reason enough, with no failure, correction or undo."""
    replays: PositiveInt = 3
    """How many recorded requests are replayed to test a change."""
