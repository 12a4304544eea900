"""Decides what may ring, by the hour, the day's allowance and the owner's absence.

What does not ring is held for the digest.
"""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any

from assistant.base.fields import Check, NonNegativeInt, Section
from assistant.base.patterns import regex
from assistant.base.settings import Settings
from assistant.base.text import shorten, show_count, show_time
from assistant.base.values import Value
from assistant.core.context import Context
from assistant.core.handler import Handler, Writer
from assistant.core.sender import Sender
from assistant.core.service import Service, Stage
from assistant.core.taps import snooze_taps
from assistant.dates import read_due
from assistant.dates.values import Doubt, Locale, TwoDays, WhichDay
from assistant.domain.effect import Effect
from assistant.domain.message import Message, Receipt
from assistant.domain.tap import Tap
from assistant.ledger import Ledger
from assistant.ledger.notices import Notice
from assistant.ledger.spend import day_of
from assistant.ledger.state import StateVar
from assistant.phrases.rules import Phrase, alone

AWAY = StateVar[date | None]("away", None)
"""While the owner is away, only their own reminders ring and no digest is sent."""
_STALE_AFTER = timedelta(hours=24)
_MOST_SNOOZES = 10

DAY_NUMBER = regex(r"(?i)^(?:the |zum )?(\d\d?)(?:\.|st|nd|rd|th)?[.!]?$")
_I_AM = r"(?:i['’]?m |i am )"
_ICH_BIN = r"(?:(?:ich )?bin )"
_WEG = r"(?:weg|abwesend|verreist|im urlaub)"
_BIS = r"bis (?:zum )?"


def _time_of_day(value: Any) -> Any:
    return value.strip().zfill(5) if isinstance(value, str) else value


def _read_span(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    ends = value.replace("–", "-").split("-")
    if value and len(ends) != 2:
        raise ValueError('give two times, such as "22:00-07:00", or "" for none')
    return ends if value else None


_TimeOfDay = Annotated[time, Check(_time_of_day, first=True)]


class AttentionSettings(Section):
    digest_at: _TimeOfDay = time(7, 30)
    """When the day's digest is made."""
    quiet_hours: Annotated[tuple[_TimeOfDay, _TimeOfDay] | None, Check(_read_span, first=True)] = (
        time(22),
        time(7),
    )
    """Only your own reminders ring then. `""`: none."""
    pings_per_day: NonNegativeInt = 3
    """Your own reminders do not count."""


class Hours(Value):
    """What is None is left to config.toml."""

    digest_at: time | None = None
    quiet: tuple[time, time] | None = None
    """The same time twice means none."""


CHOSEN_HOURS = StateVar[Hours]("hours", Hours())
"""What the owner has set from a channel."""


def configured_hours(settings: Settings) -> Hours:
    attention = settings.get(AttentionSettings)
    return Hours(digest_at=attention.digest_at, quiet=attention.quiet_hours)


def hours_in_force(context: Context) -> tuple[time, tuple[time, time]]:
    """When the digest is made, and both ends of the quiet hours."""
    chosen, config = context.ledger.state.get(CHOSEN_HOURS), context.settings.get(AttentionSettings)
    quiet = chosen.quiet or config.quiet_hours or (time(), time())
    return chosen.digest_at or config.digest_at, quiet


def away_until(ledger: Ledger, now: datetime) -> date | None:
    """The day of their return, if it is still ahead."""
    until = ledger.state.get(AWAY)
    return until if until and until > now.date() else None


def away_lines(context: Context, now: datetime) -> list[str]:
    until = away_until(context.ledger, now)
    return [f"Away until {show_time(until, now.date())}. “I'm back” ends that."] if until else []


class PingService(Service):
    name = "Pings"
    stage = Stage.NOTIFY
    needs_vault = False

    def tick(self, now: datetime) -> None:
        self._escalate_faults(now)
        self._expire_unsent(now)
        if not (notices := self.ledger.notices.new()):
            return
        with self.ledger.transaction():
            # After a night switched off, the reminders that are late arrive in one message.
            self._ring([notice for notice in notices if notice.kind == "reminder"], now)
            for notice in notices:
                if notice.kind == "urgent" and self._may_ring(notice, now):
                    self._ring([notice], now)
                elif notice.kind != "reminder":
                    self.ledger.notices.settle(notice.key, "held")

    def _escalate_faults(self, now: datetime) -> None:
        for fault in self.ledger.faults.all():
            if fault.is_urgent(now):
                key = f"fault-{fault.key}-{fault.since.timestamp():.0f}"
                self.ledger.notices.add(key, "urgent", fault.text, now)

    def _expire_unsent(self, now: datetime) -> None:
        """A server that comes back must send no old pings, and at night only reminders."""
        for notice in self.ledger.notices.unsent():
            unwelcome = notice.kind != "reminder" and self._is_quiet(now)
            if unwelcome or now - notice.at > _STALE_AFTER:
                with self.ledger.transaction():
                    message = self.ledger.messages.get(f"ping-{notice.key}")
                    self.ledger.messages.settle(message.key, "expired", now)
                    text = f"Not delivered in time: {message.text}"
                    self.ledger.notices.for_digest(f"expired-{notice.key}", text, now)

    def _is_quiet(self, now: datetime) -> bool:
        if away_until(self.ledger, now):
            return True
        start, end = hours_in_force(self.context)[1]
        return start <= now.time() < end if start <= end else not end <= now.time() < start

    def _may_ring(self, notice: Notice, now: datetime) -> bool:
        attention = self.settings.get(AttentionSettings)
        digest_at = datetime.combine(now.date(), hours_in_force(self.context)[0], now.tzinfo)
        next_digest = digest_at if digest_at > now else digest_at + timedelta(days=1)
        if notice.deadline and notice.deadline > next_digest:
            return False
        today = self.ledger.notices.since(day_of(now)[0])
        rung = sum(n.kind == "urgent" and n.state == "rung" and n.at <= now for n in today)
        return rung < attention.pings_per_day and not self._is_quiet(now)

    def _ring(self, notices: list[Notice], now: datetime) -> None:
        if notices and (channel := self._channel(now)):
            subject = shorten(notices[0].text, 80)
            message = Message(
                key=f"ping-{notices[0].key}",
                channel=channel,
                subject=subject if len(notices) == 1 else show_count(len(notices), "reminder"),
                text="\n".join(notice.text for notice in notices),
                taps=self._snoozes(notices, now),
                ping=True,
            )
            self.ledger.messages.add(message, now)
        for notice in notices:
            self.ledger.notices.settle(notice.key, "rung")

    def _snoozes(self, notices: list[Notice], now: datetime) -> tuple[Tap, ...]:
        """Of several reminders, each gets one tap, which names it."""
        if len(notices) == 1:
            return tuple(snooze_taps(self.ledger, notices[0], now))
        return tuple(
            replace(tap, about=shorten(notice.text.removeprefix("Reminder: "), 40))
            for notice in notices[:_MOST_SNOOZES]
            for tap in snooze_taps(self.ledger, notice, now)[1:2]
        )

    def _channel(self, now: datetime) -> str | None:
        """The first whose sender has not been failing for long, or else the very first."""
        down = {fault.key for fault in self.ledger.faults.all() if fault.is_urgent(now)}
        working_first = sorted(self.context.running(Sender), key=lambda each: each.name in down)
        return next((sender.channel for sender in working_first), None)


class SetAway(Effect):
    is_owners_alone = True

    kind: str = "set_away"
    until: date | None
    """The day of the owner's return. None: they are back."""


class SetAwayHandler(Handler[SetAway]):
    def apply(self, writer: Writer) -> Receipt:
        self.ledger.state.set(AWAY, self.effect.until)
        return Receipt(text=self.describe())

    def describe(self) -> str:
        if not self.effect.until:
            return "Back: pings and digests go on"
        return f"Away until {self.show(self.effect.until)}: only your reminders ring, no digest"


class FlagUrgent(Effect):
    kind: str = "flag_urgent"
    text: str
    deadline: datetime | None = None
    """Wall time in the owner's zone. None: right now."""


class FlagUrgentHandler(Handler[FlagUrgent]):
    def apply(self, writer: Writer) -> Receipt:
        deadline = self.effect.deadline and self.effect.deadline.replace(tzinfo=self.now.tzinfo)
        text = self.effect.text + (f" (by {self.show(deadline)})" if deadline else "")
        self.ledger.notices.add(writer.key, "urgent", text, self.now, deadline)
        return Receipt(text=f"Flagged as urgent: {text}")

    def describe(self) -> str:
        return f"Flag as urgent: {self.effect.text}"

    def is_safe_if_tainted(self) -> bool:
        return True


@alone
def _away(words: str, locale: Locale) -> SetAway:
    try:
        until = day_of_return(words, locale)
    except WhichDay:
        raise
    except Doubt:
        raise Doubt("It is not clear when you are back. Write “away until 14 March”.") from None
    if until <= locale.now.date():
        raise Doubt("That day is not ahead. Write “away until 14 March”.")
    return SetAway(until=until)


def day_of_return(words: str, locale: Locale) -> date:
    """Reads what follows "until". Raises WhichDay where a reminder would not guess either."""
    words = words.removeprefix("zum ")
    if number := DAY_NUMBER.match(words):
        words, locale = f"the {number[1]}th", replace(locale, languages=("en",))
    try:
        return read_due(words, locale)
    except TwoDays as doubt:
        days, today = (doubt.sooner, doubt.later), locale.now.date()
    if days[0] == today and " " not in words:  # On a Monday, "until Monday" cannot mean today.
        return days[1]
    if locale.means_later is not None:
        return days[locale.means_later]
    question = f"Does “{words}” mean {' or '.join(show_time(day, today) for day in days)}?"
    raise WhichDay(question, {day: {"means_later": day == days[1]} for day in days})


PHRASES: tuple[Phrase, ...] = (
    ("en", rf"{_I_AM}?(?:away|on holiday|on vacation) (?:until|till?) (.+)", _away),
    ("de", rf"{_ICH_BIN}?(?:{_WEG} {_BIS}(.+)|{_BIS}(.+) {_WEG}[.!]?)", _away),
)
