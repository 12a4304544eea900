"""What goes out to the owner through a channel."""

from pathlib import Path
from typing import Any

from assistant.base.text import digest
from assistant.base.values import Value
from assistant.domain.tap import Tap, can_be_tapped


class Receipt(Value):
    """What an applied effect did, in code's words."""

    text: str
    """One line of plain text."""
    details: tuple[str, ...] = ()
    """Further lines of plain text."""
    note: str | None = None
    """The note that it made or changed."""
    events: tuple[str, ...] = ()
    """The uids of the events that it made or changed."""
    restored: tuple[str, ...] = ()
    """The notes in which it took back what another request had written."""
    warnings: tuple[str, ...] = ()
    """Lines of plain text that even a summary shows. They may be foreign, so no prompt has them."""

    items: tuple[str, ...] = ()
    """A list of plain lines below the text, which even a summary shows. No prompt has it."""

    @property
    def lines(self) -> tuple[str, ...]:
        return self.text, *self.warnings, *self.details, *self.items

    @property
    def plain(self) -> str:
        """Its lines as one text, in which the list has bullets."""
        bullets = (f"- {each}" for each in self.items)
        return "\n".join([self.text, *self.warnings, *self.details, *bullets])


class Enclosure(Value):
    """A file that goes with a mail. It is read when the mail is sent."""

    name: str
    media_type: str
    file: Path


class OpenQuestion(Value):
    question: str
    default: str = ""
    choices: tuple[str, ...] = ()

    @property
    def options(self) -> list[str]:
        """The default and the choices, each once and on one line."""
        lines = (" ".join(each.split()) for each in (self.default, *self.choices))
        return [*dict.fromkeys(filter(None, lines))]

    @property
    def in_full(self) -> str:
        """A button may cut a choice short, and not every choice gets one."""
        if all(choice in self.question for choice in self.choices):
            return self.question
        return f"{self.question} Choices: {' / '.join(self.options)}"

    @property
    def above_links(self) -> str:
        """For a note or a mail, where each choice that can be tapped is a link below it."""
        return self.question if all(map(can_be_tapped, self.options)) else self.in_full


class Letter(Value):
    """For the owner to send. The assistant never sends it."""

    to: str = ""
    subject: str
    body: str
    thread: tuple[str, ...] = ()
    """For a reply, its References. The last is the id of the mail that it answers."""
    remark: str = ""
    """What code says of the recipients, as plain text."""


class Message(Value):
    key: str
    """Names the message in every attempt, and so in its Message-ID."""
    channel: str
    reply_to: dict[str, Any] | None = None
    """As the channel gave it with the request. None: to the owner, in no thread."""
    request: str | None = None
    subject: str = ""
    text: str
    """Inert Markdown in an answer, plain text in a ping."""
    problem: str = ""
    """Why the request failed, or why its result is partial."""
    failed: bool = False
    question: OpenQuestion | None = None
    receipts: tuple[Receipt, ...] = ()
    drafts: tuple[Letter, ...] = ()
    quotations: tuple[str, ...] = ()
    """Inert Markdown: the passages, with their sources, that a short answer rests on."""
    enclosures: tuple[Enclosure, ...] = ()
    proposal: tuple[str, ...] = ()
    """What is held until the owner approves the request."""
    taps: tuple[Tap, ...] = ()
    note: str | None = None
    cost: float | None = None
    ping: bool = False

    def unique_name(self, home: Path) -> str:
        """The same in every attempt. Request ids are short, so the thread makes it unique."""
        return digest(f"{self.key} {self.reply_to} {home}")
