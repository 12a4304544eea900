"""An answer as plain text for a chat: what needs the owner first, then the outcome."""

from collections.abc import Iterator

from assistant.channels.plaintext import as_text, without_marks
from assistant.domain.message import Message
from assistant.domain.wording import show_dollars


def answer_text(message: Message, how_to_reply: str) -> str:
    paragraphs = [each for each in (*_calls(message, how_to_reply), *_outcome(message)) if each]
    return "\n\n".join([*(paragraphs or ["Done."]), _footer(message)]).strip()


def _calls(message: Message, how_to_reply: str) -> Iterator[str]:
    if message.problem:
        yield f"{'Failed' if message.failed else 'Note'}: {message.problem}"
    yield str((message.reply_to or {}).get("left_out", ""))
    if question := message.question:
        suggestion = f"\nSuggested: {question.default}" if question.default else ""
        yield f"Question: {question.question}{suggestion}\n{how_to_reply}, and the work goes on."
    if message.proposal:
        held = "".join(f"- {line}\n" for line in message.proposal)
        choice = f"Write “approve {message.request}” or “reject {message.request}”."
        yield f"Needs your approval: none of this is done yet.\n{held}{choice}"


def _outcome(message: Message) -> Iterator[str]:
    # No table lines up in a chat's font.
    yield without_marks(as_text(message.text, widest_table=0))
    yield "\n".join(line for each in message.receipts for line in (each.text, *each.details))
    for draft in message.drafts:
        to = f"to {draft.to}" if draft.to else "with no address yet"
        yield f"Draft for you to send, {to}\nSubject: {draft.subject}\n\n{draft.body}"


def _footer(message: Message) -> str:
    facts = (
        message.request and f"Request {message.request}",
        message.cost is not None and f"cost {show_dollars(message.cost)}",
        message.note and message.note.removesuffix(".md"),
    )
    return " · ".join(fact for fact in facts if fact)
