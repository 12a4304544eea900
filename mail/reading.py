"""From a mail's bytes to a `Letter`."""

from mail.addresses import Address
from mail.errors import Unreadable
from mail.greetings import split_greeting
from mail.headers import Headers, decode_words
from mail.letter import Letter
from mail.limits import MAX_BYTES
from mail.mime import Content, Unpacker
from mail.pictures import without_pictures
from mail.sign_offs import SignOff, split_sign_off, split_signature
from mail.subjects import parse_subject
from mail.voices import forwarded_subject, split_forward, split_other


def read(raw: bytes) -> Letter:
    """Any bytes give a letter or raise `Unreadable`, in time proportional to their length."""
    if len(raw) > MAX_BYTES:
        raise Unreadable(
            f"The mail is larger than {MAX_BYTES // 2**20} MB.", "Send fewer or smaller files."
        )
    unpacker = Unpacker()
    content = unpacker.unpack(raw)
    headers = content.headers
    sender = headers.sender()
    sender_name = decode_words(sender.name)
    subject = parse_subject(headers.text("subject"))
    answers = subject.is_reply or (headers.has("in-reply-to") and not subject.is_forward)
    if subject.is_forward:
        voices = split_forward(content.text, subject, has_enclosed_mail=bool(content.enclosed))
    else:
        voices = split_other(content.text, is_reply=answers)
    forwarded = _paragraphs([voices.forwarded, *map(_as_forwarded, content.enclosed)])
    is_reply = subject.is_reply or (answers and not voices.forwarded)
    signed = _sign_off(voices.passages, Address(sender_name, sender.address), is_reply)
    greeting, words = split_greeting(signed.words)
    return Letter(
        sender=sender.address,
        sender_name=sender_name,
        subject=headers.text("subject"),
        topic=subject.topic,
        is_reply=is_reply,
        is_forward=subject.is_forward or bool(forwarded),
        has_own_topic=not (is_reply or subject.is_forward) and _is_new(subject.topic, forwarded),
        date=headers.date(),
        message_id=next(iter(headers.ids("message-id")), None),
        references=_references(headers),
        greeting=greeting,
        words=words,
        signature=signed.signature,
        signature_is_doubtful=signed.is_doubtful,
        quoted=voices.quoted,
        forwarded=forwarded,
        attachments=tuple(unpacker.attachments),
    )


def _sign_off(passages: list[str], sender: Address, is_reply: bool) -> SignOff:
    pairs = [split_signature(without_pictures(passage)) for passage in passages]
    written = _paragraphs([text for text, _ in pairs])
    signed = split_sign_off(written, sender)
    if is_reply and not signed.words:  # "Thanks, Anna" is all that this reply has to say.
        signed = SignOff(written, "")
    signature = _paragraphs([signed.signature, *(signature for _, signature in pairs)])
    return SignOff(signed.words.strip(), signature, signed.is_doubtful)


def _is_new(topic: str, forwarded: str) -> bool:
    """Whether the sender typed this subject, rather than just deleting the "Fwd:" before it."""
    if not forwarded:
        return True
    if (copied := forwarded_subject(forwarded)) is None:
        return False
    ours, theirs = topic.casefold(), parse_subject(copied).topic.casefold()
    return ours not in theirs and theirs not in ours


def _references(headers: Headers) -> tuple[str, ...]:
    parents = dict.fromkeys(headers.ids("in-reply-to"))
    earlier = [each for each in dict.fromkeys(headers.ids("references")) if each not in parents]
    return (*earlier, *parents)


def _as_forwarded(content: Content) -> str:
    names = [
        name for name in ("From", "Date", "Subject", "To") if content.headers.has(name.lower())
    ]
    heading = "\n".join(f"{name}: {content.headers.text(name.lower())}" for name in names)
    return _paragraphs([heading, content.text, *map(_as_forwarded, content.enclosed)])


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(text.strip("\n").rstrip() for text in texts if text.strip())
