"""The one mail a day, which is sent only if it holds something that the owner was not told."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from assistant.base.frozen import frozen
from assistant.base.settings import Settings
from assistant.base.text import shorten, show_time
from assistant.base.values import Value
from assistant.core.answer import is_quiet
from assistant.core.context import Context
from assistant.core.excerpts import nested, outline
from assistant.core.feature import (
    NoteSection,
    is_background,
    is_standing_order,
    prompt_channels,
    provided,
)
from assistant.core.hooks import hooks
from assistant.core.service import Service, Stage
from assistant.core.summary import (
    NOTHING_CHANGED,
    entry,
    entry_in_full,
    had_no_effect,
    section,
    words_of,
)
from assistant.core.taps import taps_of
from assistant.domain.message import Message
from assistant.domain.request import State
from assistant.domain.tap import Tap
from assistant.features.attention.pings import AWAY, away_until, hours_in_force
from assistant.features.backup import Takeover
from assistant.features.search import is_indexing
from assistant.ledger.notices import Notice
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.ledger.state import StateVar
from assistant.vault.inert import inert_line
from calendars.clock import as_datetime

_SHOWN = 15
# After a late start, the routines that were missed get this long to make it into the digest.
_WAIT_FOR_RUNS = timedelta(minutes=15)

Items = dict[str, str]
"""Inert Markdown list items, each by a key that stays the same while it is the same news."""


@frozen
class DigestSection:
    """A feature provides one for a heading about the day. Status.md joins them under "Today"."""

    title: str
    items: Callable[[Context, datetime], Items]
    order: int = 50
    is_news: Callable[[str, set[str]], bool] = lambda key, told: key not in told
    """Takes an item's key, and the keys of the last digest."""


@frozen
class ToldInFull:
    """A feature provides one for requests whose whole answer is to stand in the digest."""

    applies: Callable[[Settings, Record], bool]


class LastDigest(Value):
    """Its times are Unix times."""

    day: int
    """The ordinal of its date."""
    since: float
    until: float
    rewound: float | None = None
    """When the clock was found to have gone back to before it."""


_LAST = StateVar[LastDigest | None]("digest", None)
_TOLD = StateVar[list[str]]("digest:told", [])
"""The keys of the items that the last digest held."""
TAKEOVER = Takeover(states=[AWAY, _LAST])


class DigestService(Service):
    name = "Digest"
    stage = Stage.NOTIFY

    def tick(self, now: datetime) -> float | None:
        last, today = self.ledger.state.get(_LAST), now.date().toordinal()
        if last is None:  # A home's first day has no digest.
            start = (now - timedelta(days=1)).timestamp()
            self.ledger.state.set(_LAST, LastDigest(day=today, since=start, until=start))
            return None
        if last.day > today + 1:
            last = self._before_the_jump(last, now)
        if last.day >= today or away_until(self.ledger, now):
            return None
        at = hours_in_force(self.context)[0]
        if now < (due := datetime.combine(now.date(), at, now.tzinfo)):
            return (due - now).total_seconds()
        # The tasks in the digest come from the index.
        if not (self._runs_are_under_way(now) or is_indexing(self.context)):
            with self.ledger.transaction():
                self._send(datetime.fromtimestamp(last.until, now.tzinfo), now)
                last = LastDigest(day=today, since=last.until, until=now.timestamp())
                self.ledger.state.set(_LAST, last)
        return None

    def _before_the_jump(self, last: LastDigest, now: datetime) -> LastDigest:
        """The last digest lies in the future, so the clock has gone back, rightly or wrongly.

        Digests go on from the moment of the jump. The old day stays stored, so that none is
        sent twice if the clock jumps forward again.
        """
        rewound = min(last.rewound or now.timestamp(), now.timestamp())
        self.ledger.state.set(_LAST, replace(last, rewound=rewound))
        day = datetime.fromtimestamp(rewound, now.tzinfo).toordinal()
        return replace(last, day=day, until=rewound)

    def _runs_are_under_way(self, now: datetime) -> bool:
        requests = self.ledger.requests
        return any(
            is_background(record) and now - record.received < _WAIT_FOR_RUNS
            for record in (*requests.in_state(State.QUEUED), *requests.in_state(State.RUNNING))
        )

    def _send(self, since: datetime, now: datetime) -> None:
        sections = _contents(self.context, since, now)
        keys = {key for items in sections.values() for key in items}
        told = set(self.ledger.state.get(_TOLD))
        asides = {n.key for n in self.ledger.notices.undigested() if n.kind == "aside"}
        # A question or a proposal that went out as a reply is no news, but still needs the owner.
        asides |= {_key(record) for record in _waiting(self.context) if _was_asked(record)}
        judges = {part.title: part.is_news for part in provided(DigestSection)}
        is_news = any(
            judges.get(title, DigestSection.is_news)(key, told)
            for title, items in sections.items()
            for key in items.keys() - asides
        )
        self.ledger.state.set(_TOLD, sorted(keys))
        if is_news:  # Asides wait for a digest that is sent anyway.
            self.ledger.notices.mark_digested()
        if is_news and self.settings.mail_addresses():
            lines = [
                line
                for title, items in sections.items()
                for line in section(title, [*items.values()], _SHOWN)
            ]
            message = Message(
                key=f"digest-{now.date()}",
                channel="mail",
                subject=f"Digest, {show_time(now.date(), now.date())}",
                text="\n".join(lines).strip(),
                note=self.settings.paths.today,
                taps=tuple(_taps(self.context, is_alone=len(sections["Needs you"]) == 1)),
            )
            self.ledger.messages.add(message, now)


def _held(context: Context, now: datetime) -> list[str]:
    notices = context.ledger.notices.since(_start_of_news(context, now))
    return [_kept_quiet(notice, now) for notice in notices if notice.state == "held"]


def _finished(context: Context, now: datetime) -> list[str]:
    ledger, since = context.ledger, _start_of_news(context, now)
    return [
        line
        for record in _with_results(context, since, now, 20)
        if record.answer or not all(row.effect.is_minor for row in ledger.effects.of(record.id))
        for line in _with_answer(context, record) or entry(context, record, with_cost=False)
    ]


def _with_results(context: Context, since: datetime, now: datetime, limit: int) -> list[Record]:
    """Those that are done, or have delivered something and wait on. A quiet one has its notice."""
    requests = context.ledger.requests
    parked = (r for r in requests.awaiting("wake") if r.changed >= since and (r.note or r.answer))
    records = (*requests.done_since(since, now, limit, without=prompt_channels()), *parked)
    return [record for record in records if not is_quiet(_rows(context, record))]


def _rows(context: Context, record: Record) -> list[EffectRow]:
    return context.ledger.effects.of_round(record.id, record.round)


def _start_of_news(context: Context, now: datetime) -> datetime:
    """Yesterday, unless today's digest reaches back further after an absence or downtime."""
    yesterday = as_datetime(now.date() - timedelta(days=1), now.tzinfo)
    if not (last := context.ledger.state.get(_LAST)):
        return yesterday
    is_made = last.day == now.date().toordinal()
    return min(yesterday, datetime.fromtimestamp(last.since if is_made else last.until, now.tzinfo))


def _contents(context: Context, since: datetime, now: datetime) -> dict[str, Items]:
    ledger = context.ledger
    # What ended under a clock that ran far ahead would otherwise be in every digest.
    failed, results = (
        [record for record in records if record.changed - now < timedelta(days=1)]
        for records in (
            ledger.requests.ended_since(since, now, -1, State.FAILED),
            _results(context, since, now),
        )
    )
    return {
        "Needs you": _entries(context, _waiting(context)) | _problems(context),
        "Failed": _entries(context, [record for record in failed if not record.awaits_reply]),
        **_the_day(context, now),
        "Kept quiet": {n.key: _kept_quiet(n, now) for n in ledger.notices.undigested()},
        "Finished": _entries(context, results),
    }


def _the_day(context: Context, now: datetime) -> dict[str, Items]:
    parts = sorted(provided(DigestSection), key=lambda part: part.order)
    return {part.title: part.items(context, now) for part in parts}


def _day_lines(context: Context, now: datetime) -> list[str]:
    return [line for items in _the_day(context, now).values() for line in items.values()]


def _kept_quiet(notice: Notice, now: datetime) -> str:
    at = notice.at.astimezone(now.tzinfo)
    when = f"{at:%a %H:%M}" if now - at < timedelta(days=6) else show_time(at, now.date())
    return f"- {inert_line(notice.text)} · {when}"


def _entries(context: Context, records: list[Record]) -> Items:
    return {
        _key(r): "\n".join(_with_answer(context, r) or entry_in_full(context, r)) for r in records
    }


def _key(record: Record) -> str:
    return f"{record.id} {record.round} {record.awaits}"


def _was_asked(record: Record) -> bool:
    return record.awaits in ("answer", "approval") and record.awaits_reply


def _with_answer(context: Context, record: Record) -> list[str]:
    """Empty unless it is told in full. Footnotes stay in its report, which is linked below."""
    is_wanted = any(each.applies(context.settings, record) for each in provided(ToldInFull))
    if not (is_wanted and record.answer and record.state == State.DONE):
        return []
    head, *rest = entry(context, replace(record, answer=""), with_cost=False)
    items = map(nested, outline(record.answer))
    return [head, *items, *(line for line in rest if NOTHING_CHANGED not in line)]


def _waiting(context: Context) -> list[Record]:
    requests = context.ledger.requests
    asking = requests.awaiting("answer", "approval")
    stuck = requests.awaiting("setup", "key", "budget")
    return [*asking, *requests.awaiting("flood", limit=1), *stuck]


def _taps(context: Context, *, is_alone: bool) -> Iterator[Tap]:
    """Where several things need the owner, each row of buttons names its request."""
    records = _waiting(context)[:_SHOWN]
    names = [shorten(words_of(record), 40) for record in records]
    for record, name in zip(records, names, strict=True):
        about = "" if is_alone else name + f" ({record.id})" * (names.count(name) > 1)
        yield from (replace(tap, about=about) for tap in taps_of(context.ledger, record))


def _problems(context: Context) -> Items:
    """Broken notes and the like. A fault that can become urgent comes as a notice."""
    faults = (fault for fault in context.ledger.faults.all() if fault.urgent_at is None)
    return {fault.key: f"- {inert_line(fault.text)}" for fault in faults}


def _results(context: Context, since: datetime, now: datetime) -> list[Record]:
    """What the owner has not seen: a routine's results, and answers that stand in the vault."""
    ledger = context.ledger
    return [
        record
        for record in _with_results(context, since, now, -1)
        if record.reply_to is None
        and not record.approver
        and not any(each.answer_channel(context, record) for each in hooks())
        and not ledger.messages.was_sent(record.answer_key)
        # A routine that found only what was there already has nothing to say.
        if record.answer or record.note or not had_no_effect(ledger, record, _rows(context, record))
        # A remark beside a to-do or an event is no answer, unless they asked a question too.
        if is_standing_order(record)
        or record.note
        or (record.answer and "?" in record.text)
        or (record.answer and all(row.effect.is_wait for row in _rows(context, record)))
    ]


TODAY = (NoteSection("Kept quiet", _held, order=70), NoteSection("Finished", _finished, order=80))
"""The digest links to Today.md, which has the same news."""
THE_DAY = NoteSection("Today", _day_lines, order=-1, reads=lambda settings: [settings.paths.todo])
