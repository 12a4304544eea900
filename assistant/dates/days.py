"""Which day the slots of a phrase name. A day without a year is the next such day."""

import calendar
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice

from dateutil.relativedelta import relativedelta

from assistant.dates.amounts import is_elapsed, length
from assistant.dates.lexicon import LAST, Parts
from assistant.dates.values import Doubt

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
    # A weekday may pick the month after: "Monday the 13th". Further off, it is more likely a slip.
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


def _either(one: date, other: date) -> Doubt:
    return Doubt(f"That can be {spoken(one)} or {spoken(other)}. Write the date.")
