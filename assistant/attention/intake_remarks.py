"""What an answer says of how its request was read."""

from assistant.applying.superseding import took_back
from assistant.domain.request import PASTED_MAIL
from assistant.domain.wording import show_count
from assistant.ledger import Ledger


def intake_remarks(ledger: Ledger, request: str) -> list[str]:
    """A line of the owner's that arrived together with a pasted mail must not vanish unsaid."""
    pasted = (each.text for each in ledger.requests.matter(request) if each.name == PASTED_MAIL)
    count = sum(bool(line.strip()) for text in pasted for line in text.split("\n"))
    read_as = f"Read as a pasted mail, and not as your words: {show_count(count, 'line')}."
    return [*took_back(ledger, request), *([read_as] if count else [])]
