"""What the ledger keeps of an errand, and what the mailboxes report to it.

An errand is one request. Each of its runs is a round, and between two rounds it is parked.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from assistant.base.settings import Settings
from assistant.base.values import Value
from assistant.core.context import Context
from assistant.core.feature import provided
from assistant.domain.request import Attachment, State
from assistant.ledger import Ledger, Table
from assistant.ledger.requests import Record
from assistant.ledger.state import StateMap

MAX_WAKES = 20


class Mailbox(NamedTuple):
    """Goes into `provides`. No errand concludes "no reply" before this was looked through."""

    name: str
    """As the owner reads it in a sentence, such as "your mailbox"."""
    is_on: Callable[[Settings], bool]


class Arrival(Value):
    """An awaited mail. All of it is foreign."""

    key: str
    """The same in every mailbox and at every look, as a Message-ID is."""
    sender: str
    subject: str
    is_proven: bool
    text: str = ""
    """Its body, which is kept as the evidence."""
    round: int = 0
    """The round that is told of it. `mail_arrived` sets this."""


class Errand(Value):
    request: str
    round: int
    """The round that parked it last."""
    until: datetime
    """With its offset from UTC, so that no journey shifts it."""
    mail_from: tuple[str, ...]
    """Each is an address, a domain as "@example.org", or else a name."""
    note: str
    since: datetime
    """When its request was written. Earlier mail is not the reply."""
    said: tuple[str, ...] = ()
    """The short answers of its earlier rounds."""
    arrived: tuple[Arrival, ...] = ()
    looked: tuple[str, ...] = ()
    """The mailboxes that were looked through after `until`."""
    asides: tuple[str, ...] = ()
    """Our own sentences on the bounces and automatic replies that came during this wait."""

    @property
    def senders(self) -> str:
        return ", ".join(self.mail_from)

    def is_due(self, now: datetime) -> bool:
        return self.until.timestamp() <= now.timestamp()

    def mail_for(self, round: int) -> tuple[Arrival, ...]:
        """What has come since it last parked, up to that round."""
        return tuple(mail for mail in self.arrived if self.round < mail.round <= round)

    def is_parked(self, record: Record) -> bool:
        """An open proposal does not keep it from waking."""
        return record.round == self.round and record.awaits in ("wake", "approval")


ERRANDS = StateMap[Errand | None]("errands", None)
"""By request. An entry outlasts its wait, since `retry` may take an ended errand up again."""
OUT_OF_REACH = StateMap[str | None]("errands:out-of-reach", None)
"""By mailbox, why it cannot be looked through."""


class _Errands(Table):
    def open(self) -> list[str]:
        sql = (
            "SELECT id FROM state JOIN requests ON id = state.key WHERE name = ?"
            " AND requests.state IN ('queued', 'running', 'waiting') ORDER BY seq"
        )
        return [id for (id,) in self._db.rows(sql, ERRANDS.name)]


def local(settings: Settings, moment: datetime) -> datetime:
    """The moment by the clock of where the owner will be then, which a wall time also means."""
    if not moment.tzinfo:
        return moment.replace(tzinfo=settings.zone_on(moment))
    return moment.astimezone(settings.zone_on(moment.astimezone(settings.zone)))


def open_errands(ledger: Ledger) -> list[tuple[Record, Errand]]:
    stored = ((id, ledger.state.get(ERRANDS[id])) for id in _Errands(ledger).open())
    return [(ledger.requests.get(id), errand) for id, errand in stored if errand]


def parked(ledger: Ledger) -> list[tuple[Record, Errand]]:
    return [(record, errand) for record, errand in open_errands(ledger) if errand.is_parked(record)]


def awaiting_mail(ledger: Ledger) -> list[Errand]:
    """Includes those that are awake just now, since they may wait again."""
    return [e for record, e in open_errands(ledger) if e.mail_from and _takes_mail(record, e)]


def mail_arrived(
    context: Context, request: str, mail: Arrival, attachments: Sequence[Attachment]
) -> bool:
    """Gives the errand this mail, and so wakes it. False if it no longer takes mail.

    `attachments` are the mail itself and its files, as a model is to read them. The same mail a
    second time changes nothing.
    """
    ledger = context.ledger
    with ledger.transaction():
        record, errand = ledger.requests.get(request), ledger.state.get(ERRANDS[request])
        if not errand or any(each.key == mail.key for each in errand.arrived):
            return errand is not None
        if not _takes_mail(record, errand):
            return False
        # A round that has no worker just now builds its prompt anew, and so can still be told.
        is_late = errand.is_parked(record) or record.state == State.RUNNING or record.ending
        redact = context.secrets.redact
        mail = replace(
            mail,
            subject=redact(mail.subject),
            text=redact(mail.text),
            round=record.round + bool(is_late or record.step),
        )
        ledger.state.set(ERRANDS[request], replace(errand, arrived=(*errand.arrived, mail)))
        taint(ledger, record)
        foreign = [replace(each, text=redact(each.text), own=False) for each in attachments]
        ledger.requests.attach(request, foreign)
    context.wakeup.send()
    return True


def looked_through(context: Context, mailbox: Mailbox, moment: datetime) -> None:
    """All awaited mail that was there at `moment` has been handed to `mail_arrived`.

    It writes only what is news, so it can follow every look.
    """
    ledger = context.ledger
    with ledger.transaction():
        ledger.state.delete(OUT_OF_REACH[mailbox.name])
        for errand in awaiting_mail(ledger):
            if errand.is_due(moment) and mailbox.name not in errand.looked:
                looked = (*errand.looked, mailbox.name)
                ledger.state.set(ERRANDS[errand.request], replace(errand, looked=looked))
                context.wakeup.send()


def out_of_reach(context: Context, mailbox: Mailbox, why: str) -> None:
    """`why` is a sentence of plain text. It stands until the next `looked_through`."""
    context.ledger.state.set(OUT_OF_REACH[mailbox.name], context.secrets.redact(why))


def mailboxes(context: Context) -> list[str]:
    return [each.name for each in provided(Mailbox) if each.is_on(context.settings)]


def unseen(context: Context, errand: Errand) -> list[str]:
    """The mailboxes in which the reply may lie."""
    return [name for name in mailboxes(context) if errand.mail_from and name not in errand.looked]


def trouble_of(context: Context, errand: Errand) -> str:
    whys = ((n, context.ledger.state.get(OUT_OF_REACH[n])) for n in unseen(context, errand))
    return " ".join(f"It cannot reach {name}: {why}" for name, why in whys if why)


def remarks_on(context: Context, record: Record) -> list[str]:
    """What the owner should know of how its mail is looked for."""
    errand = context.ledger.state.get(ERRANDS[record.id]) if record.is_open else None
    if not (errand and errand.mail_from and errand.round == record.round):
        return []
    if not mailboxes(context):
        return ["No mailbox is set up, so it cannot see mail and only waits for the time."]
    return list(filter(None, [*errand.asides, trouble_of(context, errand)]))


def taint(ledger: Ledger, record: Record) -> None:
    """What its earlier rounds made stays clean."""
    if not record.tainted:
        ledger.origins.keep_clean(record.id)
        ledger.origins.taint(record.id)


def _takes_mail(record: Record, errand: Errand) -> bool:
    """A later round that has put a question or a proposal to the owner has ended the wait."""
    is_over = record.awaits in ("answer", "follow-up", "approval", "note")
    return errand.is_parked(record) or (record.is_open and not is_over)
