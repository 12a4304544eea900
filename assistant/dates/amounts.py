"""Lengths of time: "2 weeks", "an hour and a half"."""

from datetime import UTC, datetime

from dateutil.relativedelta import relativedelta

from assistant.dates.lexicon import Parts
from assistant.dates.values import Doubt


def length(amount: Parts) -> relativedelta:
    unit = amount["unit"]
    count = (amount.get("count", 1) + (0.5 if "half" in amount else 0)) * unit.size
    if count != int(count):
        raise Doubt(f"Half a {unit.name} is not exact. Use a smaller unit.")
    whole = relativedelta(**{f"{unit.name}s": int(count)})  # type: ignore[arg-type]
    return whole + length(amount["plus"]) if "plus" in amount else whole


def is_elapsed(amount: Parts) -> bool:
    """Hours and minutes pass whatever the clocks do; days and longer follow the calendar."""
    return amount["unit"].name == "minute" or ("plus" in amount and is_elapsed(amount["plus"]))


def after(moment: datetime, amount: Parts) -> datetime:
    """Takes and gives an aware time."""
    span = length(amount)
    if not is_elapsed(amount):
        return moment + span
    return (moment.astimezone(UTC) + span).astimezone(moment.tzinfo)
