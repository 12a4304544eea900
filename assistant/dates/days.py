"""The day, or the repeating days, that a phrase names. Without a year, it is the next such day."""

import calendar
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import islice

from dateutil.relativedelta import relativedelta

from assistant.base.frozen import frozen
from assistant.base.words import WEEKDAYS
from assistant.dates.values import (
    DAY,
    LAST,
    MONTH,
    WEEK,
    WORKDAYS,
    YEAR,
    Doubt,
    Parts,
    TwoDays,
    Unit,
)

DAY_SLOTS = {
    *("day_word", "weekday", "which", "coming", "holiday", "nth", "day", "bare_day", "month"),
    *("year", "first", "second", "weeks_ahead", "months_ahead", "years_ahead", "any_month"),
    *("ahead", "shift", "before"),
}
_MONTH_SLOTS = {"month", "year", "months_ahead", "years_ahead", "any_month"}
_NOT_A_DAY = "That does not name one day. Write a date such as “14 March”."
_MONTHS_TO_A_LEAP_DAY = 8 * 12 + 1


def names_day(parts: Parts) -> bool:
    return not DAY_SLOTS.isdisjoint(parts)


def in_date_order(parts: Parts, order: str | None) -> Parts:
    """The same slots, with the two numbers of "03/04" told apart as day and month."""
    if "first" not in parts:
        return parts
    first, second = parts["first"], parts["second"]
    if max(first, second) > 12 or first == second:
        order = "DMY" if first > 12 else "MDY"
    if order is None:
        raise Doubt(
            f"{first:02}/{second:02} can be read day first or month first. "
            "Name the month, or set date_order in the settings."
        )
    if "day" in parts or "month" in parts:
        raise Doubt(_NOT_A_DAY)
    day, month = (first, second) if order == "DMY" else (second, first)
    return without(parts, "first", "second") | {"day": day, "month": month}


def without(parts: Parts, *slots: str) -> Parts:
    return {slot: value for slot, value in parts.items() if slot not in slots}


def find_day(parts: Parts, today: date) -> date:
    """Every day slot is either used or refused, so none is silently ignored."""
    slots = DAY_SLOTS & parts.keys()
    if "shift" in slots:
        return _shifted(parts, today)
    if "ahead" in slots:
        return _ahead(parts, slots - {"ahead"}, today)
    if "weekday" in slots and slots <= {"weekday", "which", "coming", "weeks_ahead"}:
        return _weekday(parts, today)
    if slots == {"weekday", "bare_day"}:
        return _weekday_and_number(parts, today)
    if "weekday" in slots:
        slots -= {"weekday", "which", "coming"}
    return _on_weekday(_candidates(parts, slots, today), parts.get("weekday"))


def next_weekday(weekday: int, earliest: date) -> date:
    return earliest + timedelta((weekday - earliest.weekday()) % 7)


def spoken(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _candidates(parts: Parts, slots: set[str], today: date) -> list[date]:
    if slots == {"day_word"}:
        return [today + timedelta(parts["day_word"])]
    if slots == {"day_word", "day", "month"}:
        named = today + timedelta(parts["day_word"])
        if (named.month, named.day) == (parts["month"], parts["day"]):
            return [named]
    if slots - {"year", "years_ahead", "which"} == {"holiday"} and parts.get("which", 0) < 2:
        if year := _year(parts, today):
            return [parts["holiday"](year)]
        both = map(parts["holiday"], (today.year, today.year + 1))
        return [next(day for day in both if day >= today)]
    if slots - _MONTH_SLOTS not in ({"day"}, {"nth"}):
        raise Doubt(_NOT_A_DAY)
    # The weekday of "Monday the 13th" may pick the month after. A later one is likely a mistake.
    days = list(islice(_days_in_months(parts, today), 2 if slots == {"day"} else 1))
    if not days:
        raise Doubt("That day does not exist. Check the day and the month.")
    return days


def _days_in_months(parts: Parts, today: date) -> Iterator[date]:
    year = _year(parts, today)
    if year and "month" in parts and "months_ahead" not in parts:
        yield from _day_in_month(parts, year, parts["month"])
    elif year or {"month", "months_ahead"} <= parts.keys():
        raise Doubt(_NOT_A_DAY)
    elif "months_ahead" in parts:
        month = today + relativedelta(months=parts["months_ahead"])
        yield from _day_in_month(parts, month.year, month.month)
    else:
        for count in range(_MONTHS_TO_A_LEAP_DAY):
            years, index = divmod(today.month - 1 + count, 12)
            if parts.get("month", index + 1) == index + 1:
                days = _day_in_month(parts, today.year + years, index + 1)
                yield from (day for day in days if day >= today)


def _day_in_month(parts: Parts, year: int, month: int) -> list[date]:
    """One day, or none where the month does not have it."""
    with suppress(ValueError, IndexError):
        size = calendar.monthrange(year, month)[1]
        if "nth" not in parts:
            return [date(year, month, size if parts["day"] == LAST else parts["day"])]
        first = next_weekday(parts["weekday"], date(year, month, 1))
        numbers = range(first.day, size + 1, 7)
        if parts["nth"]:
            return [first.replace(day=numbers[LAST if parts["nth"] == LAST else parts["nth"] - 1])]
    return []


def _year(parts: Parts, today: date) -> int | None:
    if "years_ahead" in parts:
        if "year" in parts:
            raise Doubt(_NOT_A_DAY)
        return int(today.year + parts["years_ahead"])
    year: int | None = parts.get("year")
    if year is None or year >= 100:
        return year
    return year + (2000 if 2000 + year <= today.year + 30 else 1900)


def _on_weekday(days: list[date], weekday: int | None) -> date:
    for day in days:
        if weekday in (None, day.weekday()):
            return day
    raise Doubt(f"The weekday does not fit the date, which is {spoken(days[0])}. Correct one.")


def _weekday(parts: Parts, today: date) -> date:
    weekday, which = parts["weekday"], parts.get("which")
    this_week = today + timedelta(weekday - today.weekday())
    coming = next_weekday(weekday, today + timedelta(1))
    if "weeks_ahead" in parts:
        return this_week + timedelta(weeks=parts["weeks_ahead"])
    if which == 0:
        return next_weekday(weekday, today)
    if which is None:
        if this_week == today and "coming" not in parts:
            raise _either(today, coming)
        return coming
    # Some mean the very next Friday and some the Friday of next week. Often that is the same day.
    day = coming + timedelta(weeks=which - 1)
    if this_week > today or coming == today + timedelta(1):
        raise _either(day, day + timedelta(7))
    return day


def _weekday_and_number(parts: Parts, today: date) -> date:
    number, weekday = parts["bare_day"], parts["weekday"]
    if number <= 23 and next_weekday(weekday, today + timedelta(1)).day != number:
        raise Doubt(f"{number} can be the hour or the day. Write “at {number}”, or add the month.")
    return find_day({"day": number, "weekday": weekday}, today)


def _ahead(parts: Parts, slots: set[str], today: date) -> date:
    if is_elapsed(parts["ahead"]) or slots not in (set(), {"day_word"}, {"weekday"}):
        raise Doubt(_NOT_A_DAY)
    day = today + timedelta(parts.get("day_word", 0)) + length(parts["ahead"])
    if "weekday" not in slots or parts["ahead"]["unit"].name != "week":
        return _on_weekday([day], parts.get("weekday"))
    in_that_week = day + timedelta(parts["weekday"] - day.weekday())
    if (day - in_that_week).days > 3:
        raise _either(in_that_week, in_that_week + timedelta(7))
    return in_that_week


def _shifted(parts: Parts, today: date) -> date:
    if is_elapsed(parts["shift"]):
        raise Doubt("Hours are not counted from another date. Write the time itself.")
    shift, anchor = length(parts["shift"]), without(parts, "shift", "before")
    if "before" in parts:
        return find_day(anchor, today) - shift
    day = find_day(anchor, today) + shift
    if DAY_SLOTS & anchor.keys() in ({"holiday"}, {"day", "month"}):
        # On Easter Monday, "a week after Easter" may well count from yesterday.
        sooner = find_day(anchor, today - shift) + shift
        if today <= sooner < day:
            raise _either(sooner, day)
    return day


def _either(one: date, other: date) -> TwoDays:
    return TwoDays(f"That can be {spoken(one)} or {spoken(other)}. Write the date.", one, other)


# An amount is a length of time, such as "2 weeks" or "an hour and a half".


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


# The slots of a recurrence become a `Repeat`, which gives an RRULE or the Tasks plugin's words.


_FREQUENCIES = {"day": "DAILY", "week": "WEEKLY", "month": "MONTHLY", "year": "YEARLY"}
_UNSUPPORTED = "That recurrence is not understood. Write it like “every 2 weeks on Tuesday”."


@frozen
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
            days = (f"{self.nth or ''}{WEEKDAYS[day][:2].upper()}" for day in self.weekdays)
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
        days = ", ".join(WEEKDAYS[day].title() for day in self.weekdays)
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
        return named[0] if named else WEEK
    return DAY if "daily" in parts else YEAR if "month" in parts else MONTH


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
