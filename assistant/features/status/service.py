"""Status.md and Today.md, with the sections that the features bring.

Both begin with what needs the owner, and go on to the day and then to the results.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from assistant.base.errors import AssistantError
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.base.settings import Settings
from assistant.base.text import digest, shorten, show_count, show_dollars, show_time
from assistant.core.context import Context
from assistant.core.feature import NoteSection, features, prompt_channels
from assistant.core.handler import Handler, Writer
from assistant.core.hooks import Hooks
from assistant.core.service import Service, Stage
from assistant.core.summary import entry, entry_in_full, headline, section, words_of
from assistant.core.taps import note_links, snooze_taps, taps_of
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.domain.request import State
from assistant.ledger import Ledger
from assistant.ledger.database import DamagedLedger, NewerLedger
from assistant.ledger.notices import Notice
from assistant.ledger.requests import Awaits, Record
from assistant.ledger.spend import day_of, month_of
from assistant.ledger.state import StateVar
from assistant.vault.inert import inert_line, readable, without_any_link
from assistant.vault.store import UnreadableNote, Vault, check_properties

_SHOWN = 20
_UNFOLDED = 4
_RECENT = timedelta(days=7)
_URGENT_FOR = timedelta(hours=24)
_LAST_SEEN_EVERY = timedelta(hours=1)
_NEEDS_OWNER: tuple[Awaits, ...] = ("answer", "approval", "setup", "key")
_NEEDS_YOU = "Needs you"
# The last words of Status.md say which home wrote it, since sync carries no hidden file.
_WRITER = regex(r"^Last seen .* on ([\w.-]+ \(\w+\))\s*\Z", re.MULTILINE)


class _Written(NamedTuple):
    digest: str
    at: float


_WRITTEN = StateVar[_Written]("status", _Written("", 0))


class StatusNote(Service):
    """Every write is an upload and a chance of a conflict, so it writes only what is new."""

    name = "Status note"
    stage = Stage.REPORT

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._sources = _follow_sources(_status_parts(), context)
        self._basis: object = None

    def tick(self, now: datetime) -> None:
        if self._basis != self._current_basis(now):
            with alarm_on_bad_ledger(self.settings):
                self._write(now)
            self._basis = self._current_basis(now)

    def _write(self, now: datetime) -> None:
        path = self.settings.paths.status
        body = "\n".join(_body(self.context, now))
        old = self.vault.read(path)
        written = self.ledger.state.get(_WRITTEN)
        fresh = 0 <= now.timestamp() - written.at < _LAST_SEEN_EVERY.total_seconds()
        if not (fresh and old and old.startswith(body) and written.digest == digest(old)):
            home = name_of(self.context.home)
            text = f"{body}\nLast seen {show_time(now, now.date())} on {home}\n"
            self.vault.write(path, text, expected=old)
            self.ledger.state.set(_WRITTEN, _Written(digest(text), now.timestamp()))

    def _current_basis(self, now: datetime) -> object:
        signatures = map(self.vault.signature, [self.settings.paths.status, *self._sources])
        return self.ledger.revision(), *signatures, now.timestamp() // 600


class TodayNote(Service):
    name = "Today note"
    stage = Stage.REPORT

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._parts = [part for each in features() for part in each.today]
        self._sources = _follow_sources(self._parts, context)
        self._basis: object = None

    def tick(self, now: datetime) -> None:
        path = self.settings.paths.today
        basis = now.date(), self.ledger.revision(), *map(self.vault.signature, self._sources)
        if self._basis == (basis, self.vault.signature(path)):
            return
        self._check_sources(now)
        sections = _gather(self._parts, self.context, now)
        lines = [f"**{now:%A}, {now.day} {now:%B %Y}**", ""]
        lines += [*section(_NEEDS_YOU, _needs_you(self.context, now)), *_top(sections)]
        lines += [line for title, items in sections.items() for line in section(title, items)]
        if (text := "\n".join(lines)) != (old := self.vault.read(path)):
            self.vault.write(path, text, expected=old)
        self._basis = basis, self.vault.signature(path)

    def _check_sources(self, now: datetime) -> None:
        problems = {}
        for path in self._sources:
            try:
                check_properties(path, self.vault.read(path) or "")
            except UnreadableNote as error:
                problems[path] = str(error)
        self.ledger.faults.replace("today", problems, now, needs_owner=True)


@contextmanager
def alarm_on_bad_ledger(settings: Settings) -> Iterator[None]:
    """Says on Status.md that the ledger cannot be used, and lets the error go on.

    The note holds no time, so that restarts do not write it again.
    """
    try:
        yield
    except (DamagedLedger, NewerLedger) as error:
        text = f"> [!danger] The assistant cannot work\n> {inert_line(str(error))}\n"
        vault, path = Vault(settings.vault), settings.paths.status
        with suppress(AssistantError):
            vault.require_content()
            if (old := vault.read(path)) != text:
                vault.write(path, text, expected=old)
        raise


def name_of(home: Home) -> str:
    """Names the machine and the folder, since a copied home has the same ledger."""
    machine = re.sub(r"[^\w.-]", "-", os.uname().nodename) or "-"
    return f"{machine} ({digest(str(home.root.resolve()), 6)})"


def written_by(status: str) -> str | None:
    found = _WRITER.search(status)
    return found[1] if found else None


def last_seen(ledger: Ledger) -> datetime | None:
    """When Status.md was last written, which a running assistant does every hour."""
    at = ledger.state.get(_WRITTEN).at
    return datetime.fromtimestamp(at, UTC) if at else None


def _follow_sources(parts: Iterable[NoteSection], context: Context) -> list[str]:
    """Returns the notes that they read. A change to one now wakes the daemon."""
    sources = [path for part in parts for path in part.reads(context.settings)]
    context.changes.follow(lambda rel: rel in sources)
    return sources


def _gather(parts: Iterable[NoteSection], context: Context, now: datetime) -> dict[str, list[str]]:
    """The lines by title, in the order of the note."""
    sections: dict[str, list[str]] = {}
    for part in sorted(parts, key=lambda part: part.order):
        sections.setdefault(part.title, []).extend(part.lines(context, now))
    return sections


def _top(sections: dict[str, list[str]]) -> list[str]:
    """Takes out the lines without a title, and makes a paragraph of each."""
    return [f"{line}\n" for line in sections.pop("", [])]


def _status_parts() -> list[NoteSection]:
    return [part for each in features() for part in each.status]


def _body(context: Context, now: datetime) -> list[str]:
    """The inbox embeds all of it, so what is not for today's glance is folded away."""
    parts = [part for part in _status_parts() if part.title != _NEEDS_YOU]
    day = _gather((part for part in parts if part.order < 0), context, now)
    rest = _gather((part for part in parts if part.order >= 0), context, now)
    return [
        *section(_NEEDS_YOU, _needs_you(context, now)),
        *_urgent(context, now),
        *_top(rest),
        *(line for title, lines in day.items() for line in _brief(title, lines)),
        *section("Working", _working(context)),
        *section("Recently done", _done(context, now)),
        *(line for title, lines in rest.items() for line in _brief(title, lines)),
        *_brief("Refused mail", _refused(context, now)),
        *section("Health", _health(context, now)),
        f"{spending(context, now)}\n",
    ]


def _done(context: Context, now: datetime) -> list[str]:
    """The latest few and the last day's answers are unfolded."""
    ended = context.ledger.requests.done_since(
        now - _RECENT, now, _SHOWN, State.CANCELLED, without=prompt_channels()
    )
    shown: list[str] = []
    earlier: list[str] = []
    for number, record in enumerate(ended):
        is_new = number < _UNFOLDED or (record.answer and now - record.changed < _URGENT_FOR)
        (shown if is_new else earlier).extend(_tappable(context, record, entry(context, record)))
    return shown + _folded(earlier)


def _brief(title: str, lines: list[str]) -> list[str]:
    starts = [number for number, line in enumerate(lines) if line.startswith("- ")]
    end = starts[_UNFOLDED] if len(starts) > _UNFOLDED + 1 else len(lines)
    rest = lines[end:] if len(starts) <= _SHOWN else lines[end : starts[_SHOWN]]
    return section(title, lines[:end] + _folded(rest + _more(len(starts))))


def _folded(lines: list[str]) -> list[str]:
    quoted = ("> " + line.replace("\n", "\n> ") for line in lines)
    return ["", "> [!note]- More", *quoted] if lines else []


def _tappable(context: Context, record: Record, lines: list[str]) -> list[str]:
    """The links stand ahead of any block of code, which ends the list item."""
    if not (links := note_links(context, taps_of(context.ledger, record))):
        return lines
    if record.is_open:
        end = sum(line.startswith(("- ", "\t")) for line in lines)
        return [*lines[:end], f"\t- {links}", *lines[end:]]
    return [f"{lines[0]} · {links}", *lines[1:]]


def _recent_notices(context: Context, now: datetime) -> list[Notice]:
    recent = context.ledger.notices.since(now - _URGENT_FOR)
    # One from a clock that ran far ahead must not stay until that day comes.
    return [n for n in recent if n.kind not in ("news", "aside") and n.at - now < _URGENT_FOR]


def _urgent(context: Context, now: datetime) -> list[str]:
    lines = [
        f"> - {show_time(n.at.astimezone(now.tzinfo), now.date())} · {inert_line(n.text)}"
        f" {note_links(context, snooze_taps(context.ledger, n, now))}".rstrip()
        for n in reversed(_recent_notices(context, now)[-_SHOWN:])
    ]
    return ["> [!warning] Urgent", *lines, ""] if lines else []


def needs_you(context: Context) -> list[str]:
    """The items under that heading, as texts. Ages count from when Status.md was last written."""
    lines = _needs_you(context, last_seen(context.ledger) or context.clock.now())
    items: list[str] = []
    for line in lines:
        if "](obsidian://new?" in line:
            continue
        if line.startswith("- "):
            items.append(readable(line[2:]))
        else:
            items[-1] += "\n" + readable(line.removeprefix("\t").removeprefix("- "))
    return items


def _needs_you(context: Context, now: datetime) -> list[str]:
    ledger = context.ledger
    counts = ledger.requests.count_open()
    faults = [f"- {inert_line(fault.text)}" for fault in ledger.faults.all() if fault.needs_owner]
    lines = [*faults[:_SHOWN], *_more(len(faults))]
    for cause in _NEEDS_OWNER:
        for record in ledger.requests.awaiting(cause, limit=_SHOWN):
            lines += _tappable(context, record, entry_in_full(context, record))
        lines += _more(counts.get(cause, 0))
    for record in ledger.requests.awaiting("flood", limit=1):
        lines += _tappable(context, record, [f"- {inert_line(record.reason)}"])
    failed = _failed(ledger, now)
    for record in failed[:_SHOWN]:
        first, *rest = entry(context, record)
        lines += [f"{first} · **failed**", *rest]
    lines += ["- and more that failed, in the log"] if failed[_SHOWN:] else []
    added = _gather((part for part in _status_parts() if part.title == _NEEDS_YOU), context, now)
    return lines + added.get(_NEEDS_YOU, [])


def _failed(ledger: Ledger, now: datetime) -> list[Record]:
    """A command that failed, as for a mistyped id, leaves no work undone and so stays for a day."""

    def is_over(record: Record) -> bool:
        rows = ledger.effects.of(record.id) if now - record.changed > _URGENT_FOR else []
        are_slight = (row.effect.is_command or row.effect.only_marks for row in rows)
        return bool(rows) and not record.model and all(are_slight)

    failed = ledger.requests.failed_since(now - _RECENT, now, 3 * _SHOWN)
    return [record for record in failed if not is_over(record)]


def _working(context: Context) -> list[str]:
    requests = context.ledger.requests
    records = [
        *requests.in_state(State.RUNNING, _SHOWN),
        *(record for record in requests.in_delivery() if record.state == State.WAITING),
        *requests.awaiting("model", "budget", "attachment", "note", limit=_SHOWN),
        *requests.in_state(State.QUEUED, _SHOWN),
    ]
    counts = requests.count_open()
    elsewhere = (*_NEEDS_OWNER, "flood", "follow-up", "wake")
    lines = []
    for record in records[:_SHOWN]:
        lines.append(f"- {headline(record)} · {record.state}")
        if record.state == State.WAITING:
            lines.append(f"\t- {inert_line(record.obstacle or record.reason)}")
    return lines + _more(sum(count for cause, count in counts.items() if cause not in elsewhere))


def _more(count: int) -> list[str]:
    return [f"- and {count - _SHOWN:,} more"] if count > _SHOWN else []


def _refused(context: Context, now: datetime) -> list[str]:
    """A stranger wrote these, so not even a web link in them can be tapped."""
    lines = []
    for refusal in context.ledger.refusals.latest(10):
        if refusal.at > now - _RECENT:
            about = f"{refusal.sender or 'No sender'}: {shorten(refusal.subject, 60)}"
            about = about if refusal.channel == "mail" else f"{refusal.channel.title()}, {about}"
            about = about.replace("[", "(").replace("]", ")").replace("#", "№")
            lines.append(f"- {without_any_link(about)}")
            lines.append(f"\t- {without_any_link(refusal.reason)}")
    return lines


def _health(context: Context, now: datetime) -> list[str]:
    """All is well only if nothing on the page says otherwise. A question is no fault."""
    ledger = context.ledger
    above = {fault.text for fault in ledger.faults.all() if fault.needs_owner}
    if lines := [f"- {inert_line(line)}" for line in health(context) if line not in above]:
        return lines
    waits = ledger.requests.count_open().keys()
    if above or _failed(ledger, now) or waits & {"setup", "key", "flood"}:
        return ["See “Needs you” above."]
    if waits & {"model", "budget"} or any(r.obstacle for r in ledger.requests.in_delivery()):
        return ["See “Working” above."]
    if any(notice.kind == "trouble" for notice in _recent_notices(context, now)):
        return ["See “Urgent” above."]
    return ["All well."]


def health(context: Context) -> list[str]:
    """What is wrong, as plain text."""
    faults = context.ledger.faults.all()
    lines = list(dict.fromkeys(fault.text for fault in faults))
    if len(lines) > _SHOWN:
        lines[_SHOWN:] = [f"and {len(lines) - _SHOWN:,} more"]
    # A message that is merely on its way is no news.
    for channel, count in context.ledger.messages.delayed().items():
        lines.append(f"{show_count(count, 'message')} by {channel} could not be sent yet.")
    return lines


def spending(context: Context, now: datetime) -> str:
    spend, budget = context.ledger.spend, context.settings.budget
    day, month = spend.between(*day_of(now)), spend.between(month_of(now)[0], day_of(now)[1])
    return (
        f"Spent {show_dollars(day)} of {show_dollars(budget.per_day)} today,"
        f" {show_dollars(month)} of {show_dollars(budget.per_month)} this month."
    )


class ShowStatus(Effect):
    is_command = True

    kind: str = "show_status"


class ShowStatusHandler(Handler[ShowStatus]):
    def apply(self, writer: Writer) -> Receipt:
        """Answers with a summary, what is open or has failed, and the faults."""
        context, now, requests = self.context, self.now, self.ledger.requests
        states = (State.WAITING, State.RUNNING, State.QUEUED)
        ending = {r.id for r in requests.in_delivery() if r.state == State.RUNNING}
        ending.add(self.record.id)
        records = [r for s in states for r in requests.in_state(s, _SHOWN) if r.id not in ending]
        records += _failed(self.ledger, now)[:_SHOWN]
        count = sum(requests.count_open().values()) - len(ending)
        opened = f"{show_count(count, 'request')} open" if count > 0 else "nothing open"
        lines = (f"{r.id} {r.state}: {shorten(words_of(r), 60)} {r.reason}" for r in records)
        details = (*map(str.strip, lines), *health(context))
        return Receipt(text=f"Status: {opened}. {spending(context, now)}", details=details)

    def describe(self) -> str:
        return "Show the status"


class StatusHooks(Hooks):
    def at_start(self, context: Context) -> None:
        context.clock.last_look = last_seen(context.ledger)
