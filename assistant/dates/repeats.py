"""Recurrence: from slots to a rule, and from the rule to RFC 5545 or the Tasks plugin's words."""

from dataclasses import dataclass
from datetime import date

from assistant.dates import lexicon as lx
from assistant.dates.days import DAY_SLOTS, find_day, names_day, next_weekday, without
from assistant.dates.lexicon import LAST, WORKDAYS, Parts, Unit
from assistant.dates.values import Doubt

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_UNSUPPORTED = "That recurrence is not understood. Write it like “every 2 weeks on Tuesday”."


@dataclass(frozen=True)
class Repeat:
    period: str
    interval: int
    first: date
    weekdays: tuple[int, ...] = ()
    nth: int | None = None
    """Which of the month's weekdays, or without `weekdays` which of its days. LAST counts back."""

    def as_rule(self) -> str:
        fields = [f"FREQ={_FREQUENCIES[self.period]}"]
        if self.interval > 1:
            fields.append(f"INTERVAL={self.interval}")
        if self.period == "year" and self.nth:
            fields.append(f"BYMONTH={self.first.month}")
        if self.weekdays:
            days = (f"{self.nth or ''}{_WEEKDAYS[day][:2].upper()}" for day in self.weekdays)
            fields.append(f"BYDAY={','.join(days)}")
        elif self.nth:
            fields.append(f"BYMONTHDAY={self.nth}")
        return ";".join(fields)

    def in_tasks_words(self) -> str:
        if self.weekdays == WORKDAYS and self.interval == 1:
            return "every weekday"
        if self.period == "year" and self.nth:
            raise Doubt("A to-do repeats yearly only on a fixed date. Write that date.")
        every = (
            f"every {self.interval} {self.period}s" if self.interval > 1 else f"every {self.period}"
        )
        days = ", ".join(_WEEKDAYS[day] for day in self.weekdays)
        if self.nth:
            return f"{every} on the {_ordinal(self.nth)} {days}".strip()
        return f"{every} on {days}" if days else every


def repeats(parts: Parts) -> bool:
    return not parts.keys().isdisjoint({"every", "frequency", "weekdays"})


def find_repeat(parts: Parts, today: date, earliest: date) -> Repeat:
    """The rule, with its first day on or after `earliest`."""
    weekdays = WORKDAYS if "workdays" in parts else _listed(parts.get("weekdays"))
    if weekdays and parts.get("every_nth") in (1, LAST) and len(weekdays) == 1:
        monthly = {"nth": parts["every_nth"], "weekday": weekdays[0]}
        return find_repeat(without(parts, "weekdays", "every_nth") | monthly, today, earliest)
    period = _period(parts, weekdays)
    interval = _interval(parts, weekdays) * period.size
    if "holiday" in parts and "from" not in parts:
        raise Doubt("A holiday cannot be repeated by name. Write its date.")
    starts_later = "from" in parts and "day" in parts and "weekday" in parts
    only_weekday = DAY_SLOTS & parts.keys() == {"weekday"}
    if period.name == "week" and not weekdays and (only_weekday or starts_later):
        weekdays, parts = (parts["weekday"],), without(parts, "weekday")
    first = _first_day(parts, today, earliest)
    if weekdays:
        first = min(next_weekday(weekday, first) for weekday in weekdays)
        return Repeat("week", interval, first, weekdays)
    if period.name in ("month", "year"):
        return _by_month(parts, Repeat(period.name, interval, first))
    if period.name == "minute" or "nth" in parts:
        raise Doubt(_UNSUPPORTED)
    return Repeat(period.name, interval, first)


def _first_day(parts: Parts, today: date, earliest: date) -> date:
    if not names_day(parts):
        return earliest
    if DAY_SLOTS & parts.keys() == {"weekday"}:
        return next_weekday(parts["weekday"], earliest)
    day = find_day(parts, today)
    counts_from_today = not parts.keys().isdisjoint({"day_word", "months_ahead", "weeks_ahead"})
    return day if day >= earliest or counts_from_today else find_day(parts, earliest)


def _by_month(parts: Parts, plain: Repeat) -> Repeat:
    period, interval, first = plain.period, plain.interval, plain.first
    if "nth" in parts:
        return Repeat(period, interval, first, (parts["weekday"],), parts["nth"])
    if parts.get("day") == LAST:
        return Repeat(period, interval, first, nth=LAST)
    if DAY_SLOTS & parts.keys() == {"weekday"} or "shift" in parts:
        raise Doubt(_UNSUPPORTED)
    if period == "year":
        return plain
    if first.day > 28:
        raise Doubt(
            f"Not every month has a {_ordinal(first.day)}. "
            "Write “on the last day of every month”, or choose a day up to the 28th."
        )
    return Repeat(period, interval, first, nth=first.day)


def _period(parts: Parts, weekdays: tuple[int, ...]) -> Unit:
    named: list[Unit] = [parts[slot] for slot in ("period", "frequency") if slot in parts]
    if len(set(named)) > 1 or (weekdays and named and named[0].name != "week"):
        raise Doubt(_UNSUPPORTED)
    if named or weekdays:
        return named[0] if named else lx.WEEK
    return lx.DAY if "daily" in parts else lx.YEAR if "month" in parts else lx.MONTH


def _interval(parts: Parts, weekdays: tuple[int, ...]) -> int:
    interval: float = parts.get("interval") or parts.get("every_nth", 1)
    if weekdays and "period" not in parts and interval > 2:
        raise Doubt(
            f"That can be every {interval} weeks or once a month. "
            f"Write “every {interval} weeks on …” or add “of the month”."
        )
    if interval < 1 or interval != int(interval):
        raise Doubt(_UNSUPPORTED)
    return int(interval)


def _listed(weekdays: Parts | None) -> tuple[int, ...]:
    if weekdays is None:
        return ()
    first = weekdays["first"]
    count = (weekdays.get("through", first) - first) % 7 + 1
    days = {(first + step) % 7 for step in range(count)}
    return tuple(sorted(days.union(_listed(weekdays.get("rest")))))


def _ordinal(number: int) -> str:
    if number == LAST:
        return "last"
    ending = "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
