"""A proven letter as a request: which words are the owner's, and which thread they continue."""

from assistant.channels.mailbox.examining import Examined
from assistant.context import Context
from assistant.domain.request import Matter, Request


def request_from(context: Context, examined: Examined) -> Request:
    letter = examined.letter
    assert letter and context.settings.mail
    # A forward may cite our thread, but it starts one of its own.
    cited = () if letter.is_forward else reversed(letter.references)
    parent = next(filter(None, map(context.ledger.requests.linked, cited)), None)
    own_subject = "" if letter.is_forward or letter.is_reply or parent else letter.topic
    if letter.is_reply and not (parent or letter.quoted or letter.references or letter.words):
        own_subject = letter.topic

    matter = []
    if letter.forwarded or letter.is_forward:
        forwarded = f"Subject: {letter.topic}\n\n{letter.forwarded}"
        matter.append(Matter(name="Forwarded mail", text=forwarded))
    # In our own thread the quote is our own answer, which the worker gets from the ledger.
    if letter.quoted and not parent:
        matter.append(
            Matter(name="Quoted mail", text=f"Subject: {letter.topic}\n\n{letter.quoted}")
        )
    matter += [
        Matter(name=attachment.name, media_type=attachment.media_type, file=file)
        for attachment, file in zip(letter.attachments, examined.files, strict=True)
    ]

    owners = context.settings.mail.owners
    return Request(
        channel="mail",
        key=examined.fingerprint,
        text=letter.words or own_subject,
        subject=own_subject,
        written=context.clock.written_at(letter.date),
        matter=tuple(matter),
        parent=parent,
        reply_to={
            # The configured address, never one that a header names.
            "to": next((o for o in owners if o.casefold() == letter.sender.casefold()), owners[0]),
            "subject": letter.subject,
            "message_id": letter.message_id,
            "references": [*letter.references],
        },
    )
