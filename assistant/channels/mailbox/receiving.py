"""Taking new mail. The ledger decides what is new, and a mail is marked only once it is stored."""

import logging
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from datetime import UTC, date, datetime, timedelta

import mail
from assistant.apart import apart
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.channels.mailbox.account import account_of, translated_errors, trust_of
from assistant.channels.mailbox.examining import Examined, examine, label
from assistant.channels.mailbox.requests import request_from
from assistant.context import Context
from assistant.duty import LONGEST_SLEEP, Duty
from assistant.ledger.refusals import Refusal

FIRST_LOOK_BACK = timedelta(days=7)
# A mail whose signature cannot be checked for want of DNS is tried again for this long.
DNS_PATIENCE = timedelta(days=1)

log = logging.getLogger(__name__)


@dataclass
class Place:
    """How far the folder has been read."""

    uidvalidity: int
    listed: int
    """The highest UID that has been listed."""
    day: str
    """When the folder was last listed, for the case that its UIDs are reset."""
    began: float
    """When the folder was first opened."""
    todo: list[int]
    """Listed, but not judged yet."""
    untidy: list[int]
    """Taken, but not marked yet."""


class NoVerdict(Exception):
    """The mail can be neither taken nor refused yet."""


class MailReceiver(Duty):
    """After its first turn, each turn blocks until mail arrives or a minute has passed."""

    name = "Reading mail"
    needs_vault = False
    is_slow = True

    def __init__(self, context: Context, *, once: bool) -> None:
        super().__init__(context)
        self._once = once
        assert self.settings.mail
        self._mail = self.settings.mail
        self._mark = f"imap:{self._mail.imap_host}:{self._mail.username or self._mail.address}"
        self._connection = ExitStack()
        self._box: mail.Mailbox | None = None

    def tend(self, now: datetime) -> float | None:
        if self._box and self._once:
            return None
        try:
            with translated_errors():
                if self._box:
                    self._box.wait(LONGEST_SLEEP)
                else:
                    account = account_of(self._mail, self.context.secrets)
                    self._box = self._connection.enter_context(mail.Mailbox(account))
                self._poll(self._box)
        except BaseException:
            self.close()
            raise
        return 0

    def close(self) -> None:
        self._box = None
        self._connection.close()

    def _poll(self, box: mail.Mailbox) -> None:
        place = self._list(box)
        listings = box.describe(place.todo)
        flood = len(listings) > MAX_AT_ONCE
        place.todo = [listing.uid for listing in listings]
        undecided = {}
        for listing in listings:
            try:
                examined = self._examine(box, listing)
            except NoVerdict as error:
                undecided[str(listing.uid)] = f"A mail waits to be checked. {error}"
                continue
            with self.ledger.transaction():
                if examined and self._file(examined, f"{box.uidvalidity}:{listing.uid}", flood):
                    place.untidy.append(listing.uid)
                place.todo.remove(listing.uid)
                self._save(place)
            self.context.bell.ring()
        self.ledger.faults.replace("unchecked", undecided, self.context.clock.now())
        self._tidy(box, place)
        self._save(place)

    def _list(self, box: mail.Mailbox) -> Place:
        stored = self.ledger.marks.get(self._mark)
        # The server's dates are real ones, even when our clock was set.
        today = min(datetime.now(UTC), self.context.clock.now()).date()
        place = Place(**stored) if stored else None
        if place is None or place.uidvalidity != box.uidvalidity:
            recent = box.uids_since(today - FIRST_LOOK_BACK, unread_only=True)
            recent += _missed_in_reset(box, place) if place else []
            began = place.began if place else int(time.time())
            place = Place(box.uidvalidity, box.uidnext - 1, "", began, recent, [])
        new = box.uids_after(place.listed)
        place.todo = sorted({*place.todo, *new})
        place.listed, place.day = max([place.listed, *new]), today.isoformat()
        self._save(place)
        return place

    def _examine(self, box: mail.Mailbox, listing: mail.Listing) -> Examined | None:
        """None: the mail has vanished."""
        if listing.size > mail.MAX_BYTES:
            reason = f"It is over the limit of {mail.MAX_BYTES // 2**20} MB, and was not fetched."
            return Examined(*label(box.headers(listing.uid) or b""), reason)
        if (raw := box.fetch(listing.uid)) is None:
            return None
        trust = trust_of(self._mail, self.context.secrets)
        try:
            return apart(examine, raw, trust, self.context.home.attachments)
        except mail.TemporaryError as error:
            if datetime.now(UTC) - listing.received < DNS_PATIENCE:
                raise NoVerdict(error) from None
            return Examined(*label(raw), f"Its signature could not be checked. {error}")
        except OSError:
            raise  # our disk, not the mail
        except Exception as error:
            log.warning("Mail %d could not be read", listing.uid, exc_info=True)
            return Examined(*label(raw), f"It could not be read: {error}")

    def _file(self, examined: Examined, key: str, flood: bool) -> bool:
        """Returns whether it was taken."""
        now, redact = self.context.clock.now(), self.context.secrets.redact
        reason = examined.refusal
        if not reason and self.ledger.requests.with_key("mail", examined.fingerprint):
            reason = "It is a copy of a mail that was taken before."
        if reason:
            texts = map(redact, (examined.sender, examined.subject, reason))
            self.ledger.refusals.add(examined.fingerprint or key, Refusal("mail", now, *texts))
            return False
        record = accept(self.ledger, request_from(self.context, examined), now)
        if examined.letter and examined.letter.message_id:
            self.ledger.requests.link(examined.letter.message_id, record.id)
        if flood:
            hold_flood(self.ledger, [record], now)
        return True

    def _tidy(self, box: mail.Mailbox, place: Place) -> None:
        problems = {}
        for uid in place.untidy:
            try:
                box.mark_seen(uid)
                if self._mail.done_folder:
                    box.move(uid, self._mail.done_folder)
            except mail.PermanentError as error:
                problems["folder"] = f"A mail was taken, but stays where it is. {error}"
        if place.untidy:
            self.ledger.faults.replace("untidy", problems, self.context.clock.now())
        place.untidy = []

    def _save(self, place: Place) -> None:
        self.ledger.marks.set(self._mark, asdict(place))


def _missed_in_reset(box: mail.Mailbox, old: Place) -> list[int]:
    """Mail that the owner has read counts too, but not what was there before we came."""
    listings = box.describe(box.uids_since(date.fromisoformat(old.day) - timedelta(days=1)))
    return [each.uid for each in listings if each.received.timestamp() >= old.began]
