"""An answer as a mail that reads well on a phone: the outcome first, then what changed."""

from collections.abc import Iterator

from assistant.channels.mailbox.markup import (
    RULE,
    Part,
    bullets,
    buttons,
    markdown,
    page,
    paragraph,
    plain,
    set_off,
    small,
    verbatim,
    with_links,
)
from assistant.domain.message import Letter, Message, OpenQuestion, Receipt
from assistant.domain.wording import show_dollars
from assistant.vault.names import mailto_url, open_url

# A question or a proposal follows a shorter answer, and goes ahead of a longer one.
_FIRST_SCREEN = 400


def reply_body(message: Message, vault_name: str, address: str) -> Part:
    """`address` is the assistant's own, for the approval links."""
    parts = list(_content(message, vault_name, address)) or [plain("Done.")]
    if note := message.note or next((r.note for r in message.receipts if r.note), None):
        parts.append(buttons({"Open in Obsidian": open_url(vault_name, note)}))
    if message.request:
        cost = "no model used" if message.cost is None else f"cost {show_dollars(message.cost)}"
        parts.append(small(f"Request {message.request} · {cost}"))
    return page(parts)


def _content(message: Message, vault_name: str, address: str) -> Iterator[Part]:
    if message.problem:
        yield plain(message.problem, "Failed: " if message.failed else "Note: ")
    is_long = len(message.text) > _FIRST_SCREEN
    if message.text and not is_long:
        yield markdown(message.text, vault_name)
    if message.question:
        yield from _question(message.question)
    if message.proposal:
        yield from _proposal(message, address)
    if is_long:
        yield markdown(message.text, vault_name)
        yield from [RULE] if message.receipts or message.drafts else []
    if message.proposal and message.receipts:
        yield plain("", "Done already:")
    yield from _receipts(message.receipts, vault_name)
    for draft in message.drafts:
        yield from _draft(draft)


def _receipts(receipts: tuple[Receipt, ...], vault_name: str) -> Iterator[Part]:
    """A lone receipt is the answer itself, and heads its details."""
    lines = [with_links(line, vault_name) for r in receipts for line in (r.text, *r.details)]
    if len(receipts) == 1:
        yield paragraph(lines.pop(0))
    if lines:
        yield bullets(lines)


def _question(question: OpenQuestion) -> Iterator[Part]:
    yield plain(question.question, "Question: ")
    if question.default:
        yield plain(question.default, "Suggested: ")
    yield plain("Reply to this mail, and the work goes on.")


def _proposal(message: Message, address: str) -> Iterator[Part]:
    yield plain("none of this is done yet.", "Needs your approval: ")
    changes = [verbatim(line) for line in message.proposal]
    if any("\n" in line for line in message.proposal):  # Bullets would indent what is written.
        yield from map(paragraph, changes)
    else:
        yield bullets(changes)
    phrases = (f"approve {message.request}", f"reject {message.request}")
    links = buttons({p.capitalize(): mailto_url(address, p, p) for p in phrases})
    yield Part(f"Reply “{phrases[0]}” or “{phrases[1]}”.\n{links.text}", links.html)


def _draft(draft: Letter) -> Iterator[Part]:
    yield plain(f"to {draft.to}" if draft.to else "with no address yet", "Draft for you to send, ")
    yield set_off(f"Subject: {draft.subject}\n\n{draft.body}")
    yield buttons({"Open the draft": mailto_url(draft.to, draft.subject, draft.body)})
