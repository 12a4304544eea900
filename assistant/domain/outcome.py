"""How a run ends: with an outcome to deliver, or with a setback to wait out."""

from typing import Literal

from assistant.domain.effect import Effect
from assistant.domain.recordings import Heard
from assistant.domain.value import Value

EMPTY_ANSWER = "gave an empty answer. Try other words."
"""Ends the failure of a run whose model said nothing. For a routine, that is no failure."""


class Outcome(Value):
    text: str = ""
    """The answer, in Markdown. Confirmations of effects are written by code and are not here."""
    effects: tuple[Effect, ...] = ()
    tainted: bool = False
    """The run saw text that the owner did not write."""
    model: str = ""
    caveat: str = ""
    """Why the result is partial, if it is."""
    failure: str = ""
    """Why there is no result, if there is none."""
    heard: tuple[Heard, ...] = ()
    """The transcripts of its recordings. With them the request does not end, but starts anew."""


class Setback(Value):
    """The request could not be worked on, through no fault of its own."""

    cause: Literal["model", "key", "budget", "setup"]
    reason: str
    retry_after: float | None = None
    """Seconds, where the server named them."""
