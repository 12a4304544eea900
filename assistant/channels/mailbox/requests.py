"""A proven letter as a request: which words are the owner's, and which thread they continue."""

import re
from datetime import datetime

import mail
from assistant.capture import capture
from assistant.channels.mailbox.examining import Proven
from assistant.channels.mailbox.wrapping import rejoined
from assistant.context import Context
from assistant.dates.values import Locale
from assistant.domain.request import Matter, Request, State
from assistant.effects.control import Action, Control
from assistant.effects.steering import Remember

_CALENDAR = re.compile(r"(?:calendar|kalender)[.!]?", re.IGNORECASE)


def request_from(context: Context, proven: Proven, received: datetime) -> Request:
    letter = proven.letter
    assert context.settings.mail
    owners = context.settings.mail.owners
    parent = _parent(context, letter)
    subject = "" if parent else _own_subject(letter)
    written = context.clock.written_in_message(letter.date, received)
    locale = Locale.of(context.settings, written.at)
    words = _with_id(context, letter, locale) or rejoined(letter.words, locale)
    if letter.signature_is_doubtful and _is_memory(words, locale):
        # A rule would keep "my new number" without the number.
        words = f"{words}\n\n{letter.signature}"
    return Request(
        channel="mail",
        key=proven.fingerprint,
        text=words or _calendar_word(letter) or subject,
        subject=subject,
        written=written.at,
        or_written=written.or_at,
        matter=_matter(proven, quotes_us=parent is not None),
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
    return next(filter(None, cited), None)


def _with_id(context: Context, letter: mail.Letter, locale: Locale) -> str | None:
    """A one-word reply names a request by answering it. A model could only pretend to obey."""
    if letter.is_forward or not letter.references:
        return None
    if not (answered := context.ledger.requests.linked(letter.references[-1])):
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
    """That of a forward or a reply is somebody else's, unless "Re:" is all that makes it one."""
    stands_alone = not (letter.is_forward or letter.quoted or letter.references or letter.words)
    return letter.topic if letter.has_own_topic or stands_alone else ""


def _matter(proven: Proven, *, quotes_us: bool) -> tuple[Matter, ...]:
    """Our own answer, when quoted, is left out: the worker gets it from the ledger."""
    if proven.obstacle:
        return (Matter(name="The mail's text and files"),)
    letter, matter = proven.letter, []
    heading = f"Subject: {letter.topic}\n\n"
    if letter.is_forward:
        matter.append(Matter(name="Forwarded mail", text=heading + letter.forwarded))
    if letter.quoted and not quotes_us:
        matter.append(Matter(name="Quoted mail", text=heading + letter.quoted))
    own = not matter  # An attachment may have come with what is forwarded or quoted.
    if letter.signature_is_doubtful:
        matter.append(Matter(name="Signature, or an address to use", text=letter.signature))
    for each, file in zip(letter.attachments, proven.files, strict=True):
        matter.append(Matter(name=each.name, media_type=each.media_type, file=file, own=own))
    return tuple(matter)
