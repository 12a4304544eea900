"""Taking new mail. A mail is marked or moved only once the ledger holds its request."""

import hashlib
from contextlib import ExitStack, suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import mail
from assistant.apart import ChildFailed, apart
from assistant.channels.intake import MAX_AT_ONCE, accept, hold_flood
from assistant.channels.mailbox.account import account_of, translated_errors, trust_of
from assistant.channels.mailbox.examining import Proven, Refused, examine
from assistant.channels.mailbox.greeting import code_in
from assistant.channels.mailbox.place import Place, advance
from assistant.channels.mailbox.requests import request_from
from assistant.config.settings import Mail
from assistant.context import Context
from assistant.duty import LONGEST_SLEEP, Duty
from assistant.ledger.refusals import Refusal
from assistant.watches.sources.mail import is_watched

# A mail whose signature cannot be checked for want of DNS is tried again for this long.
DNS_PATIENCE = timedelta(days=1)


class NoVerdict(Exception):
    """The mail can be neither taken nor refused yet."""


class MailReceiver(Duty):
    """After its first turn, each turn blocks until mail arrives or a minute has passed."""

    name = "Reading mail"
    needs_vault = False
    is_slow = True

    def __init__(self, context: Context, section: Mail, *, once: bool) -> None:
        super().__init__(context)
        self._once = once
        self._mail = section
        self._trust = trust_of(self._mail, context.secrets)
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
        place.todo = [listing.uid for listing in listings]
        if self._is_flood(box, place.todo):
            place.flooded = place.listed
        undecided = {}
        for listing in listings:
            try:
                self._judge(box, listing, place)
            except NoVerdict as error:
                undecided[str(listing.uid)] = f"A mail waits to be checked. {error}"
        self.ledger.faults.replace("unchecked", undecided, self.context.clock.now())
        self._tidy(box, place)
        self._save(place)

    def _list(self, box: mail.Mailbox) -> Place:
        stored = self.ledger.marks.get(self._mark)
        # The server's dates are real ones, even when our clock was set.
        today = min(datetime.now(UTC), self.context.clock.now()).date()
        place = advance(Place(**stored) if stored else None, box, today)
        self._save(place)
        return place

    def _is_flood(self, box: mail.Mailbox, uids: list[int]) -> bool:
        """A heap of spam must not hold up the one request that lies in it."""
        if len(uids) <= MAX_AT_ONCE:
            return False
        senders = (mail.label(box.headers(uid) or b"").sender for uid in uids)
        return sum(map(self._trust.is_owner, senders)) > MAX_AT_ONCE

    def _judge(self, box: mail.Mailbox, listing: mail.Listing, place: Place) -> None:
        raw, found = self._open(box, listing)
        if code_in(mail.label(raw).subject):
            found = None  # the test mail of `setup`
        with self.ledger.transaction():
            if isinstance(found, Refused):
                self._refuse(raw, found)
            elif found and not self.ledger.requests.with_key("mail", found.fingerprint):
                self._take(found, flood=listing.uid <= place.flooded)
                place.untidy.append(listing.uid)
            elif found and listing.uid > place.renumbered:
                self._refuse(raw, Refused("It is a copy of a mail that was taken before."))
            place.todo.remove(listing.uid)
            self._save(place)
        self.context.bell.ring()

    def _open(
        self, box: mail.Mailbox, listing: mail.Listing
    ) -> tuple[bytes, Proven | Refused | None]:
        """As much of the mail as was fetched, and what it is. None: it has vanished."""
        try:
            if listing.size > mail.MAX_BYTES:
                limit = f"It is over the limit of {mail.MAX_BYTES // 2**20} MB"
                reason = f"{limit}, and was not fetched. Put large files into the vault instead."
                return box.headers(listing.uid) or b"", Refused(reason)
            raw = box.fetch(listing.uid)
        except mail.PermanentError as error:
            return b"Subject: Mail number %d" % listing.uid, Refused(error.cause)
        return (b"", None) if raw is None else (raw, self._examine(raw, listing.received))

    def _examine(self, raw: bytes, received: datetime) -> Proven | Refused:
        arguments = (raw, self._trust, self.context.home.attachments)
        try:
            # A shutdown ends the child too, and the mail must not be blamed for that.
            with suppress(ChildFailed):
                return apart(examine, *arguments)
            return apart(examine, *arguments)
        except mail.TemporaryError as error:
            if datetime.now(UTC) - received < DNS_PATIENCE:
                raise NoVerdict(error) from None
            return Refused(f"Its signature could not be checked. {error}")
        except OSError:
            raise  # our disk, not the mail
        except Exception as error:
            return Refused(f"It could not be read: {error!r}")

    def _take(self, proven: Proven, *, flood: bool) -> None:
        now = self.context.clock.now()
        record = accept(self.context, request_from(self.context, proven), now)
        if proven.letter.message_id:
            self.ledger.requests.link(proven.letter.message_id, record.id)
        if flood:
            hold_flood(self.ledger, [record], now)

    def _refuse(self, raw: bytes, refused: Refused) -> None:
        """Keyed by content, so that a mail under a new UID is not listed again."""
        label = mail.label(raw)
        if not (refused.is_news or is_watched(self.ledger, label.sender)):
            return
        texts = (
            self.context.secrets.redact(mail.hide_secret(text, self._trust.secret))
            for text in (label.sender, label.subject, refused.reason)
        )
        refusal = Refusal("mail", self.context.clock.now(), *texts)
        self.ledger.refusals.add(hashlib.sha256(raw).hexdigest(), refusal)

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
