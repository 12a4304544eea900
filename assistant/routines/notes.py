"""A routine as a note that the owner can edit on the phone, and reading it into the ledger."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from assistant.context import Context
from assistant.dates.schedules import read_schedule
from assistant.dates.values import Locale
from assistant.domain.value import Value
from assistant.ledger.routines import Routine
from assistant.schedule.typed_properties import read_flag, read_text
from assistant.vault.blocks import without_comments
from assistant.vault.inert import readable
from assistant.vault.keeping import inert_but, live_parts_in
from assistant.vault.properties import read_properties, set_property
from calendars import CalendarError, Event

_SCHEDULE = ("schedule", "when", "repeat", "every", "zeitplan", "wann")
_REPLACED = ("time", "zone", "enabled", "active", "aktiv")
_TITLE = re.compile(r"\A[\s\ufeff]*(?:#{1,6} .*\n\s*(?=\S))?")


class NewRoutine(Value):
    schedule: str
    """Words or an RRULE, as the note will hold them."""
    request: str
    zone: str | None = None
    paused: bool = False


def with_routine(text: str, routine: NewRoutine) -> str:
    """Other properties stay, and so does a body that says the same."""
    title = text.removesuffix(_without_title(text))
    text = text.removeprefix(title)
    values = {"schedule": routine.schedule, "timezone": routine.zone, "paused": routine.paused}
    for key, value in (values | dict.fromkeys(_REPLACED)).items():
        text = set_property(text, key, value)
    # The body comes last, so that a request which starts with --- gives no properties.
    body = read_properties(text)[1]
    return title + text.removesuffix(body) + _body(body, routine.request.strip())


def _body(old: str, request: str) -> str:
    return old if _request(old) == request else f"{inert_but(live_parts_in(old), request)}\n"


def body_of(text: str) -> str:
    return read_properties(_without_title(text))[1].strip()


def index_note(
    context: Context, path: str, since: datetime | None = None, gone: Sequence[Routine] = ()
) -> Routine | None:
    """None for an empty note. Raises CalendarError or AssistantError for a broken one.

    A schedule that is new, changed or resumed counts from `since`, or from when it was saved.
    A new note with the request of one that is `gone` was renamed, and goes on where that was.
    """
    text = context.vault.read(path)
    if not (text and text.strip()):
        return None
    properties, body = read_properties(_without_title(text))
    if not (schedule := read_text(properties, *_SCHEDULE)):
        raise CalendarError("It has no schedule. Add the property schedule: every Monday 8:00.")
    if not (request := _request(body)):
        raise CalendarError("It has no request. Write what to do below the properties.")
    settings = context.settings
    old = context.ledger.routines.at(path) or next((r for r in gone if r.request == request), None)
    since = since or context.clock.written_at(context.vault.saved_at(path))
    schedule = f"{schedule} {read_text(properties, 'time')}".strip()
    zone = read_text(properties, "timezone", "zone") or settings.zone.key
    worded = f"{schedule} ({zone})"
    if old and old.schedule == worded:
        series, since = old.series, since if old.state == "paused" else old.ran_until
    else:
        series = read_schedule(schedule, Locale.of(settings, since), zone)
        if old and old.schedule.rpartition(" (")[0] == schedule:
            series, ran_until = _in_zone_of(series, old)
            since = since if old.state == "paused" else ran_until
    assert isinstance(series.start, datetime) and series.repeat
    routine = Routine(
        path=path,
        state="paused" if _is_paused(properties) else "active",
        schedule=worded,
        start=series.start,
        zone=str(series.start.tzinfo),
        rule=series.repeat,
        request=request,
        is_review=read_flag(properties, "review"),
        ran_until=since,
        last_run=old.last_run if old else None,
    )
    context.ledger.routines.put(routine)
    return routine


def set_aside(routine: Routine) -> Routine:
    """A note that is empty or broken does not run, and goes on where it was once it is mended."""
    return routine if routine.state == "paused" else replace(routine, state="broken")


def _in_zone_of(series: Event, old: Routine) -> tuple[Event, datetime]:
    """The old series and how far it has run, by the clocks of another zone.

    So today's run is neither repeated nor skipped, and "every second" keeps its week.
    """
    assert isinstance(series.start, datetime)
    start, ran_until = (
        moment.astimezone(ZoneInfo(old.zone)).replace(tzinfo=series.start.tzinfo)
        for moment in (old.start, old.ran_until)
    )
    return replace(old.series, start=start), old.ran_until if "HOURLY" in old.rule else ran_until


def _request(body: str) -> str:
    return _without_title(re.sub(r"\r\n?", "\n", readable(without_comments(body)))).strip()


def _without_title(text: str) -> str:
    return _TITLE.sub("", text)


def _is_paused(properties: dict[str, Any]) -> bool:
    switches = (key for key in ("enabled", "active", "aktiv") if properties.get(key))
    is_off = not all(read_flag(properties, key) for key in switches)
    return is_off or read_flag(properties, "paused", "pausiert", "disabled")
