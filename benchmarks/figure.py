"""One measured number and its target."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    label: str
    reading: float | Callable[[], float]
    """A function, if it comes from an `Idle`, which is filled in only at the end."""
    unit: str
    at_most: float | None = None
    below: float | None = None

    @property
    def value(self) -> float:
        return self.reading() if callable(self.reading) else self.reading

    @property
    def is_missed(self) -> bool:
        if self.below is not None:
            return self.value >= self.below
        return self.at_most is not None and self.value > self.at_most
