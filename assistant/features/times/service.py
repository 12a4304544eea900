"""Putting Times.md in force, and changing the clock when a journey begins or ends."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from assistant.base.errors import AssistantError
from assistant.base.settings import Stay
from assistant.base.text import shorten
from assistant.core.context import Context
from assistant.core.handler import Writer
from assistant.core.service import Service, Stage
from assistant.features.attention import CHOSEN_HOURS, Hours, configured_hours
from assistant.features.times.notes import Journey, Times, read_times, with_times
from assistant.ledger.state import StateVar
from assistant.vault.inert import inert_line

_JOURNEYS = StateVar[tuple[Journey, ...]]("times:journeys", ())
_CONFIGURED = StateVar[Hours | None]("times:configured", None)
"""What config.toml said at the last start."""


class TimesReader(Service):
    """The ledger keeps the note's last reading, which holds while the vault is out of reach."""

    name = "Times"
    stage = Stage.GUARD

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._follower = context.changes.follow(lambda rel: rel == self.settings.paths.times)

    def tick(self, now: datetime) -> None:
        if self._follower.is_stale:
            with self._follower.looking():
                self._yield_to_config(now)
                put_in_force(self.context, now)

    def _yield_to_config(self, now: datetime) -> None:
        """The later word counts, so a value that was edited in config.toml leaves the note."""
        path, configured = self.settings.paths.times, configured_hours(self.settings)
        before = self.ledger.state.get(_CONFIGURED) or configured
        if before != configured and (text := self.vault.read(path)):
            times = read_times(text)[0]
            edited = {k: None for k, value in vars(configured).items() if value != vars(before)[k]}
            if (hours := replace(times.hours, **edited)) != times.hours:
                key = f"times-{now.timestamp():.0f}"
                said = "The hours that you edited in config.toml replace those from your phone."
                self.ledger.notices.add(key, "aside", said, now)
                new = with_times(text, replace(times, hours=hours))
                Writer(self.context, None, key, now).put(path, text, new)
        self.ledger.state.set(_CONFIGURED, configured)


class TravelClock(Service):
    name = "Journeys"
    stage = Stage.GUARD
    needs_vault = False

    def tick(self, now: datetime) -> float | None:
        home, moment = self.settings.home_zone, now.timestamp()
        journeys = set_clock(self.context, now)
        changes = (at - moment for each in journeys for at in (each.begins(home), each.ends))
        return min((seconds for seconds in changes if seconds > 0), default=None)


def put_in_force(context: Context, now: datetime) -> None:
    path, ledger = context.settings.paths.times, context.ledger
    try:
        text = context.vault.read(path)
    except AssistantError as error:
        ledger.faults.replace("times", {path: str(error)}, now, needs_owner=True)
        return
    if text == "":  # A download empties a note before it fills it.
        return
    times, unread = read_times(text or "")
    problems = {}
    if unread:
        problems[path] = (
            f"“{shorten(unread[0], 60)}” in {path} is not understood. Write it like “Digest at"
            " 6:30”, “Quiet 21:00-07:00” or “In Lisbon (Europe/Lisbon) until 2027-03-14”."
        )
    ledger.faults.replace("times", problems, now, needs_owner=True)
    ledger.state.set(CHOSEN_HOURS, times.hours)
    ledger.state.set(_JOURNEYS, times.journeys)
    set_clock(context, now)


def set_clock(context: Context, now: datetime) -> tuple[Journey, ...]:
    """Puts this process into the zone where the owner is now. Returns all journeys."""
    settings, journeys = context.settings, context.ledger.state.get(_JOURNEYS)
    journey = Times(journeys=journeys).journey_at(now, settings.home_zone)
    settings.move(Stay(ZoneInfo(journey.zone), journey.last) if journey else None)
    context.clock.zone = settings.zone
    return journeys


def journey_lines(context: Context, now: datetime) -> list[str]:
    times = Times(journeys=context.ledger.state.get(_JOURNEYS))
    journey = times.journey_at(now, context.settings.home_zone)
    return [f"{inert_line(journey.in_words(now))}. Times are local."] if journey else []
