"""Open requests that a restore takes away, and that their channel will not hand in again."""

from datetime import datetime

from assistant.attention.summary import words_of
from assistant.config.settings import Settings
from assistant.domain.request import State
from assistant.domain.wording import shorten
from assistant.ledger import Ledger
from assistant.ledger.requests import Record


def report_left_behind(
    restored: Ledger, present: Ledger | None, settings: Settings, now: datetime
) -> list[Record]:
    """Puts each on Status.md."""
    # Inbox lines, Slack messages and mails that were not moved are read again.
    channels = {"cli", "telegram"}
    if settings.mail and settings.mail.done_folder:
        channels.add("mail")
    left = [
        record
        for record in (open_requests(present) if present else ())
        if record.channel in channels and not restored.requests.find(record.id)
    ]
    with restored.transaction():
        for record in left:
            words = shorten(words_of(record), 300)
            text = f"A restore left this out. Send it again if you still want it: “{words}”"
            restored.notices.add(f"left-{record.id}", "trouble", text, now)
    return left


def open_requests(ledger: Ledger) -> list[Record]:
    states = (State.WAITING, State.RUNNING, State.QUEUED)
    return [record for state in states for record in ledger.requests.in_state(state)]
