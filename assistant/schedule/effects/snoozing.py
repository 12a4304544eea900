"""Having reminders ring again."""

import re
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.ledger.events import EventRow, plain_words
from assistant.schedule.event_index import DEFAULT_CALENDAR, index_note
from assistant.schedule.event_wording import receipt_title
from assistant.schedule.event_writing import calendar_folder, change_note, create_note
from assistant.vault.privacy import is_private
from calendars import Event

_SNOOZED = "-snoozed"
_ONE_OCCASION = timedelta(days=1)
_LONGEST_TO_ANSWER = timedelta(days=7)
_BY_THE_CLOCK = re.compile(
    r"\d:\d\d|\d ?[ap]m\b|\b(?:until|till?|to|at|tomorrow|bis|auf|um|morgen)\b", re.IGNORECASE
)


class Snooze(Effect):
    kind: str = "snooze"
    until: datetime
    request: str | None = None
    """The one that set the reminders. None: those that are answered, or that rang last."""


class SnoozeHandler(Handler[Snooze]):
    """A reminder stays as it is. One further note rings for it, and moves at the next snooze."""

    def apply(self, writer: Writer) -> Receipt:
        until = self.effect.until.astimezone(self.now.tzinfo)
        titles, details, paths = [], list[str](), []
        for number, row in enumerate(self._rung(), start=1):
            event = Event(_original(row.event.uid) + _SNOOZED, row.event.title, until, alarm=True)
            tag = writer.key if number == 1 else f"{writer.key}-{number}"
            paths.append(self._put(writer, row, event, tag))
            title, foreign = receipt_title(self.ledger, paths[-1], event)
            titles.append(title)
            details += foreign
        what = f"Snoozed {len(titles)} reminders" if titles[1:] else "Snoozed"
        text = f"{what}: {self.show(until)}, {'; '.join(titles)}"
        # A receipt is as private as its note.
        return Receipt(text=text, details=tuple(details), note=max(paths, key=self._is_private))

    def describe(self) -> str:
        return f"Snooze a reminder until {self.show(self.effect.until.astimezone(self.now.tzinfo))}"

    def _put(self, writer: Writer, row: EventRow, event: Event, tag: str) -> str:
        known, until = self.ledger.events.find(event.uid), self.effect.until
        is_local = until.utcoffset() == until.astimezone(self.now.tzinfo).utcoffset()
        zone = None if is_local and _BY_THE_CLOCK.search(self.record.text) else str(self.now.tzinfo)
        # After a crash, the note that is known may be the one that this very snooze made.
        made = known and self.ledger.journal.find(writer.key, known.path)
        is_earlier = not (made and made.created)
        if known and is_earlier and self.context.vault.signature(path := known.path):
            start = event.start
            change_note(
                writer, path, lambda e: replace(e, start=start, end=None, alarm=True), timezone=zone
            )
        else:
            private = self._is_private(row.path) or None
            folder = calendar_folder(writer, DEFAULT_CALENDAR)
            path = create_note(writer, folder, event, tag, timezone=zone, private=private)
            self.ledger.origins.inherit_taint(row.path, path)
        index_note(self.context, path, self.now, self.record.written - timedelta(seconds=1))
        return path

    def _is_private(self, path: str) -> bool:
        return is_private(self.context, path)

    def _rung(self) -> list[EventRow]:
        request = self.effect.request
        if request:
            uids = self._of_request(request)
        else:
            uids = self._quoted() or self._of_request(self.record.parent) or self._last_ping()
        if not uids:
            whose = f" of {request}" if request else ""
            raise AssistantError(f"No reminder{whose} has rung, so there is nothing to snooze.")
        rows = {_original(row.event.uid): row for row in map(self.ledger.events.find, uids) if row}
        if not rows:
            raise AssistantError("The reminder that rang last has been deleted.")
        return list(rows.values())

    def _of_request(self, request: str | None) -> list[str]:
        written, events = self.record.written, self.ledger.events
        return events.last_rung(f"{request}-", written, _ONE_OCCASION) if request else []

    def _last_ping(self) -> list[str]:
        return self.ledger.events.last_rung("", self.record.written, timedelta())

    def _quoted(self) -> list[str]:
        """An answer to a ping cites or quotes it, and another may have rung since."""
        events, matter = self.ledger.events, self.ledger.requests.matter(self.record.id)
        quotes = "\n".join(self._cited_pings() or (each.text for each in matter))
        titles = re.findall(r"Reminder: (.+?)(?: \(late: .*)?\s*$", quotes, re.MULTILINE)
        if not (quoted := set(map(plain_words, titles))):
            return []
        rows = map(events.find, events.last_rung("", self.record.written, _LONGEST_TO_ANSWER))
        latest = {plain_words(row.event.title): row.event.uid for row in rows if row}
        found = [uid for title, uid in latest.items() if title in quoted]
        return found if len(found) == len(quoted) else []

    def _cited_pings(self) -> list[str]:
        record, home = self.record, self.context.home.root
        cited = " ".join((record.reply_to or {}).get("references", ()))
        sent = self.ledger.messages.sent_since(record.channel, record.written - _LONGEST_TO_ANSWER)
        return [each.text for each in sent if each.ping and each.unique_name(home) in cited]


def _original(uid: str) -> str:
    return uid.removesuffix(_SNOOZED)
