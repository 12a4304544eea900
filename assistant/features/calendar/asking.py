"""The answer to "what's on tomorrow?", from our events and the copies of outside calendars."""

from datetime import date

from assistant.core.handler import Handler, Writer
from assistant.dates.periods import read_period, show_period
from assistant.dates.values import Locale
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.features.calendar.agenda import agenda
from assistant.features.calendar.outside.copies import Copies
from assistant.phrases.rules import ASKED, WHAT_IS, Phrase, alone
from assistant.vault.inert import readable
from calendars.clock import as_datetime


class ShowAgenda(Effect):
    is_command = True
    is_minor = True
    quotes_private_notes = True

    kind: str = "show_agenda"
    first: date
    last: date


class ShowAgendaHandler(Handler[ShowAgenda]):
    def apply(self, writer: Writer) -> Receipt:
        context, first, last = self.context, self.effect.first, self.effect.last
        items = tuple(
            f"{day:%a} " * (first != last) + readable(line[2:])
            for day in map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))
            for line in agenda(context, as_datetime(day, self.now.tzinfo))
        )
        gaps = Copies(context.home, context.settings, self.ledger).gaps(first, last, self.now)
        when = show_period(first, last, self.now.date())
        text = f"In your calendar {when}:" if items else f"Nothing is in your calendar {when}."
        return Receipt(text=text, items=(*items, *gaps))

    def describe(self) -> str:
        return "Show the agenda"


def _agenda(words: str, locale: Locale) -> ShowAgenda | None:
    days = read_period(words or "today", locale)
    return ShowAgenda(first=days[0], last=days[1]) if days else None


_DAYS = r"([^?]{1,40}?)"
_MINE = "(?:my|the) (?:calendar|agenda|schedule)"
QUESTIONS: tuple[Phrase, ...] = (
    ("en", rf"{WHAT_IS} (?:on|in) {_MINE}(?: {_DAYS})?{ASKED}", alone(_agenda)),
    ("en", rf"{WHAT_IS} (?:on|planned|scheduled|happening)(?: {_DAYS})?{ASKED}", alone(_agenda)),
    (
        "en",
        rf"(?:what (?:do i have|have i got)(?: on)?|anything on) {_DAYS}{ASKED}",
        alone(_agenda),
    ),
    (
        "de",
        rf"was (?:steht|liegt) (?:{_DAYS} )?(?:an|im kalender|auf dem plan){ASKED}",
        alone(_agenda),
    ),
    ("de", rf"was (?:ist|habe? ich) {_DAYS}(?: los| vor| geplant)?{ASKED}", alone(_agenda)),
    ("de", rf"welche termine habe? ich {_DAYS}{ASKED}", alone(_agenda)),
)
