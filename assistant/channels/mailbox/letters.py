"""From the bytes of a mail to a request: who sent it, and which of its words are the owner's.

Mail is parsed only in a subprocess, since anyone can send bytes.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import mail
from assistant.base.frozen import frozen
from assistant.base.patterns import regex
from assistant.base.subprocesses import run_in_subprocess
from assistant.channels.mail_judging import Fetched, Judgement, Proven, Refused, judge_all
from assistant.channels.mailbox.settings import MailSettings
from assistant.core.context import Context
from assistant.core.triage import capture
from assistant.dates.values import Locale
from assistant.domain.request import QUOTED_MAIL, SIGNATURE, Attachment, Request, State
from assistant.features.conversation import Action, Control
from assistant.features.memory import Remember
from assistant.phrases.assent import verdict_of

DECIDES = "decides "
"""With the id of a digest that asked for one decision, a thread token for only a yes or a no."""
MOST_MAILS = 250
_MOST_BYTES = 2 * 2**20
_TOO_LARGE = (
    f"The mail is over the limit of {mail.MAX_BYTES // 2**20} MB."
    " Put large files into the vault instead, and name them in a new mail."
)
# Gmail and Outlook break lines at a width between these, and leave no mark of it.
_NARROWEST, _WIDEST = 70, 78
_CALENDAR = regex(r"(?:calendar|kalender)[.!]?", re.IGNORECASE)
_OUR_FOOTER = regex(r"\bRequest (\w+) · (?:no model used|cost )")


@frozen
class Examined:
    listing: mail.Listing
    raw: bytes
    """As much of the mail as was fetched."""
    judgement: Judgement


def in_batches(listings: Sequence[mail.Listing]) -> Iterator[list[mail.Listing]]:
    """A large mail is a batch of its own, so the daemon never holds two of them."""
    batch: list[mail.Listing] = []
    size = 0
    for listing in listings:
        if batch and (len(batch) == MOST_MAILS or size + listing.size > _MOST_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(listing)
        size += listing.size
    if batch:
        yield batch


class Examiner:
    """Fetches and judges mail in such a way that a bad mail harms only itself."""

    def __init__(self, box: mail.Mailbox, trust: mail.Trust, attachments: Path) -> None:
        self._box, self._trust, self._folder = box, trust, attachments

    def examine(self, batch: Sequence[mail.Listing]) -> list[Examined]:
        """Mail that has vanished is left out. After a failure, each mail is tried by itself."""
        try:
            return self._in_subprocess(self._fetch(batch))
        except (OSError, mail.TemporaryError):
            raise  # Our disk or the connection is at fault, and not the mail.
        except Exception:
            return [examined for listing in batch for examined in self._alone(listing)]

    def _alone(self, listing: mail.Listing) -> list[Examined]:
        try:
            mails = self._fetch([listing])
        except mail.PermanentError as error:
            label = b"Subject: Mail number %d" % listing.uid
            return [Examined(listing, label, Refused(error.cause))]
        for _ in range(2):  # The second time, its headers may still prove whom to tell.
            try:
                return self._in_subprocess(mails)
            except OSError:
                raise
            except Exception as error:
                obstacle = f"The mail could not be read: {error!r}."
                mails = {listing: mails[listing].headers_only(obstacle)}
        return [Examined(listing, mails[listing].raw, Refused(obstacle))]

    def _fetch(self, batch: Sequence[mail.Listing]) -> dict[mail.Listing, Fetched]:
        obstacle = _TOO_LARGE if batch[0].size > mail.MAX_BYTES else ""
        found = self._box.fetch_many([each.uid for each in batch], headers_only=bool(obstacle))
        return {each: Fetched(found[each.uid], obstacle) for each in batch if each.uid in found}

    def _in_subprocess(self, mails: dict[mail.Listing, Fetched]) -> list[Examined]:
        if not mails:
            return []
        judgements = run_in_subprocess(judge_all, [*mails.values()], self._trust, self._folder)
        return [
            Examined(listing, fetched.raw, judgement)
            for (listing, fetched), judgement in zip(mails.items(), judgements, strict=True)
        ]


def request_from(context: Context, proven: Proven, received: datetime) -> Request:
    letter = proven.letter
    owners = context.settings.get(MailSettings).owners
    parent = _parent(context, letter)
    subject = "" if parent else _own_subject(letter)
    written = context.clock.written_in_message(letter.date, received)
    locale = Locale.of(context.settings, written.at)
    words = _with_id(context, letter, locale) or _rejoined(letter.words, locale)
    if letter.signature_is_doubtful and _is_memory(words, locale):
        # A rule would keep "my new number" without the number.
        words = f"{words}\n\n{letter.signature}"
    attachments = _attachments(proven, quotes_us=parent is not None)
    if verdict := verdict_of(words or subject):
        # It is about the very mail that it answers. If that is not ours, it decides nothing.
        parent = _answered(context, letter)
        if not parent and verdict != "undo" and (parent := _asked_in_digest(context, letter)):
            subject, attachments = "", _attachments(proven, quotes_us=True)
        written = written._replace(or_at=written.or_at or context.clock.exact(letter.date))
        if not parent and (letter.references or letter.has_several_recipients):
            attachments = attachments or (Attachment(name="The mail that it answers"),)
    return Request(
        channel="mail",
        key=proven.fingerprint,
        text=words or _calendar_word(letter) or subject,
        subject=subject,
        written=written.at,
        or_written=written.or_at,
        attachments=attachments,
        parent=parent,
        reply_to={
            # The configured address, never one that a header names.
            "to": next((o for o in owners if o.casefold() == letter.sender.casefold()), owners[0]),
            "subject": letter.subject,
            "message_id": letter.message_id,
            "references": [*letter.references],
        },
    )


def _parent(context: Context, letter: mail.Letter) -> str | None:
    """A forward may cite our thread, but it starts one of its own."""
    if letter.is_forward and not letter.is_reply:
        return None
    cited = map(context.ledger.requests.linked, reversed(letter.references))
    return next(filter(None, cited), None) or _quoted_request(context, letter)


def _quoted_request(context: Context, letter: mail.Letter) -> str | None:
    """Outlook replaces our Message-ID, and some mail apps cite no other. Our footer is then all
    that is left. A second one could be foreign text within the answer, so neither counts."""
    named = set(_OUR_FOOTER.findall(letter.quoted))
    if len(named) != 1 or letter.has_several_recipients or not letter.references:
        return None
    record = context.ledger.requests.find(named.pop())
    return record.id if record else None


def _answered(context: Context, letter: mail.Letter) -> str | None:
    """The request whose answer the mail directly replies to."""
    if letter.is_forward or not letter.references:
        return None
    answered = context.ledger.requests.linked(letter.references[-1])
    # An id that we do not know is one that replaced ours, unless somebody else is in the thread.
    if not answered and not letter.has_several_recipients:
        answered = _parent(context, letter)
        # Some mail apps cite only a thread's first mail and its last. The topmost footer then
        # names a later request, and counts if that is of the same thread.
        footer = _OUR_FOOTER.search(letter.quoted)
        if answered and footer and (named := context.ledger.requests.find(footer[1])):
            earlier = (each.id for each in context.ledger.requests.thread_before(named))
            answered = named.id if answered in earlier else answered
    return answered


def _asked_in_digest(context: Context, letter: mail.Letter) -> str | None:
    if letter.is_forward or letter.has_several_recipients or not letter.references:
        return None
    return context.ledger.requests.linked(f"{DECIDES}{letter.references[-1]}")


def _with_id(context: Context, letter: mail.Letter, locale: Locale) -> str | None:
    """A one-word reply names a request by answering it. A model could only pretend to obey."""
    if not (answered := _answered(context, letter)):
        return None
    record = context.ledger.requests.get(answered)
    # Not "cancel", which may as well be the answer to a question.
    actions: list[Action] = ["undo"]
    if record.awaits == "approval":
        actions += ["approve", "reject"]
    elif record.state == State.FAILED:
        actions.append("retry")
    phrase = f"{letter.words.rstrip('.!').lower()} {answered}"
    fitting = [(Control(action=action, target=answered),) for action in actions]
    return phrase if capture(phrase, locale) in fitting else None


def _rejoined(words: str, locale: Locale) -> str:
    """The words as they were typed, if a rule understands them only so. Otherwise as they came."""
    lines = words.split("\n")
    joined = lines[:1]
    for above, line in pairwise(lines):
        if _continues(above, line) and capture(line, locale) is None:
            joined[-1] += f" {line}"
        else:
            joined.append(line)
    if joined == lines or isinstance(capture(words, locale), tuple):
        return words
    typed = "\n".join(joined)
    return typed if isinstance(capture(typed, locale), tuple) else words


def _continues(above: str, line: str) -> bool:
    """Whether the line's first word had no room above, in the middle of a sentence."""
    if not line[:1].strip() or line.startswith(("- ", "* ", "• ")) or line.endswith("?"):
        return False
    is_full = len(above) <= _WIDEST and len(f"{above} {line.split()[0]}") > _NARROWEST
    return bool(above) and is_full and not above.endswith((".", "!", "?"))


def _is_memory(words: str, locale: Locale) -> bool:
    effects = capture(words, locale)
    return isinstance(effects, tuple) and any(isinstance(each, Remember) for each in effects)


def _calendar_word(letter: mail.Letter) -> str:
    """A forward with no boundary is all foreign. But one that holds only "calendar" and an .ics
    has no text that could be anybody else's."""
    has_events = any(each.media_type == "text/calendar" for each in letter.attachments)
    word = letter.forwarded.strip()
    return word if has_events and _CALENDAR.fullmatch(word) else ""


def _own_subject(letter: mail.Letter) -> str:
    """A forward's or a reply's subject is somebody else's, unless only "Re:" makes it one."""
    stands_alone = not (letter.is_forward or letter.quoted or letter.references or letter.words)
    return letter.topic if letter.has_own_topic or stands_alone else ""


def _attachments(proven: Proven, *, quotes_us: bool) -> tuple[Attachment, ...]:
    """Our own answer, when quoted, is left out: the worker gets it from the ledger."""
    if proven.obstacle:
        return (Attachment(name="The mail's text and files"),)
    letter, found = proven.letter, []
    heading = f"Subject: {letter.topic}\n\n"
    if letter.is_forward:
        found.append(Attachment(name="Forwarded mail", text=heading + letter.forwarded))
    if letter.quoted and not quotes_us:
        found.append(Attachment(name=QUOTED_MAIL, text=heading + letter.quoted))
    own = not found  # An attachment may have come with what is forwarded or quoted.
    if letter.signature_is_doubtful:
        found.append(Attachment(name=SIGNATURE, text=letter.signature))
    for each, file in zip(letter.attachments, proven.files, strict=True):
        found.append(Attachment(name=each.name, media_type=each.media_type, file=file, own=own))
    return tuple(found)
