"""Changing Times.md, with a receipt that says what then holds."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

from assistant.base.errors import AssistantError
from assistant.core.handler import Handler, Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.features.attention import AWAY, Hours, configured_hours, hours_in_force
from assistant.features.times.notes import (
    Journey,
    Times,
    read_times,
    show_digest,
    show_quiet,
    with_times,
)
from assistant.features.times.service import put_in_force
from assistant.vault.templates import template

ONLY_ON_THE_MACHINE = (
    "Budgets, permissions, addresses and keys change only on the machine, in config.toml and"
    " secrets.env."
)


class SetTimes(Effect):
    """What is None stays as it is."""

    is_owners_alone = True

    kind: str = "set_times"
    digest_at: time | None = None
    quiet_from: time | None = None
    quiet_until: time | None = None
    """The same time at both ends means no quiet hours."""
    journey: Journey | None = None
    is_back: bool = False
    """It ends the journey that has begun, and an absence."""
    answers: str = ""
    """The request that asked which place was meant."""


class RefuseSetting(Effect):
    """The value cannot hold, or no channel can change it. A model could only pretend to set it."""

    is_command = True

    kind: str = "refuse_setting"
    why: str


class RefuseSettingHandler(Handler[RefuseSetting]):
    def apply(self, writer: Writer) -> Receipt:
        raise AssistantError(f"{self.effect.why} Nothing was changed.")

    def describe(self) -> str:
        return "Change a setting"


class SetTimesHandler(Handler[SetTimes]):
    def apply(self, writer: Writer) -> Receipt:
        effect, path = self.effect, self.paths.times
        writer.edit(path, self._changed, start=template("times", self.paths))
        put_in_force(self.context, self.now)
        if effect.is_back:
            self.ledger.state.set(AWAY, None)
        if effect.answers and self.ledger.requests.get(effect.answers).awaits == "answer":
            reason = f"Answered; it continues as {self.record.id}."
            self.ledger.requests.move(
                effect.answers, State.WAITING, self.now, awaits="follow-up", reason=reason
            )
        return Receipt(text=self._what_holds(), note=path if writer.has_written(path) else None)

    def describe(self) -> str:
        effect = self.effect
        parts = (
            "Back home" if effect.is_back else "",
            effect.journey.in_words(self.now) if effect.journey else "",
            show_digest(effect.digest_at) if effect.digest_at else "",
            f"Quiet from {effect.quiet_from:%H:%M}" if effect.quiet_from else "",
            f"Quiet until {effect.quiet_until:%H:%M}" if effect.quiet_until else "",
        )
        return ". ".join(filter(None, parts))

    def _changed(self, text: str) -> str:
        effect, old = self.effect, read_times(text)[0]
        quiet = old.hours.quiet
        if effect.quiet_from or effect.quiet_until:
            quiet = self._quiet(quiet or configured_hours(self.context.settings).quiet)
        hours = Hours(digest_at=effect.digest_at or old.hours.digest_at, quiet=quiet)
        journeys = [each for each in old.journeys if not self._is_replaced(each)]
        journeys += [effect.journey] if effect.journey else []
        return with_times(text, Times(hours=hours, journeys=tuple(journeys)))

    def _quiet(self, old: tuple[time, time] | None) -> tuple[time, time]:
        start, end = self.effect.quiet_from, self.effect.quiet_until
        if start and end:
            return start, end
        if old and old[0] != old[1] and (start or old[0]) != (end or old[1]):
            return start or old[0], end or old[1]
        raise AssistantError(
            "The quiet hours need both a start and an end.", fix="Write “quiet 21:00-07:00”."
        )

    def _is_replaced(self, old: Journey) -> bool:
        """The owner is in one place at a time, and new dates for a place correct the old ones."""
        new, home, now = self.effect.journey, self.context.settings.home_zone, self.now.timestamp()
        if not (new or self.effect.is_back):
            return False
        has_begun = old.begins(home) <= now
        if old.ends <= now or (has_begun and (not new or new.begins(home) <= now)):
            return True
        if not new or old.zone != new.zone:
            return False
        return old.begins(home) < new.ends and new.begins(home) < old.ends

    def _what_holds(self) -> str:
        effect, settings = self.effect, self.context.settings
        digest_at, quiet = hours_in_force(self.context)
        hours = f"{show_digest(digest_at)}. {show_quiet(*quiet)}."
        if journey := effect.journey:
            moment = datetime.fromtimestamp(
                max(self.now.timestamp(), journey.begins(settings.home_zone)), settings.home_zone
            )
            local = moment.astimezone(ZoneInfo(journey.zone))
            return (
                f"{journey.in_words(self.now)} ({journey.zone}, {_shift(local, moment)}). {hours}"
                " These and new times are local; appointments keep their moments."
            )
        if effect.is_back:
            return f"Back: pings and digests go on, in {settings.zone} time. {hours}"
        return f"{hours} Local time, in {settings.zone}." if settings.stay else hours


def _shift(there: datetime, home: datetime) -> str:
    hours = (there.replace(tzinfo=None) - home.replace(tzinfo=None)).total_seconds() / 3600
    if not hours:
        return "the same time as at home"
    return f"{abs(hours):g} h {'ahead of' if hours > 0 else 'behind'} home"
