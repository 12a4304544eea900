"""Answers and notices by mail, in plain text and HTML. They go to an owner and nobody else."""

import logging
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from html import escape
from itertools import groupby
from typing import Any

from markdown_it.tree import SyntaxTreeNode

import mail
from assistant.accounts import account_of, translated_errors
from assistant.base.errors import AssistantError
from assistant.base.frozen import frozen
from assistant.base.subprocesses import run_in_subprocess
from assistant.base.text import show_dollars
from assistant.channels.mailbox.letters import DECIDES
from assistant.channels.mailbox.settings import (
    MailSettings,
    request_address,
)
from assistant.channels.plain_text import Parser, as_text, without_obsidian_marks
from assistant.core.context import Context
from assistant.core.sender import Sender
from assistant.domain.message import Enclosure, Letter, Message, Receipt
from assistant.domain.request import ID_PATTERN
from assistant.domain.tap import Tap, disarmed
from assistant.features.calendar import EventTable
from assistant.vault.inert import readable
from assistant.vault.links import LINK_OR_EMBED, label_of, mailto_url, open_url
from calendars import Event
from calendars.feed import render

_MOST_PER_HOUR = 60
# A question or a proposal follows a shorter answer, and goes ahead of a longer one.
_FIRST_SCREEN = 400
_FITTING_COLUMNS = 3
# Inline, because several mail apps drop style sheets.
_PAGE = "font:16px/1.5 -apple-system,system-ui,sans-serif;max-width:42em;overflow-wrap:break-word"
_CELL = "border:1px solid #aaa;padding:6px 10px;text-align:left;vertical-align:top;max-width:16em"
_STYLES = {
    "h1": "font-size:1.3em;line-height:1.25",
    "h2": "font-size:1.15em;line-height:1.25",
    "h3": "font-size:1em",
    "table": "border-collapse:collapse;font-size:.9em;margin:.5em 0",
    "th": _CELL,
    "td": _CELL,
    "ul": "padding-left:1.3em;margin-bottom:.6em",
    "ol": "padding-left:1.6em",
    "blockquote": "margin:1em 0;padding-left:1em;border-left:3px solid #aaa",
}
_BUTTON = (
    "display:inline-block;margin:4px 8px 4px 0;padding:10px 16px;border:1px solid #888;"
    "border-radius:8px;text-decoration:none;font-weight:600"
)

_Events = tuple[Event, ...]

log = logging.getLogger(__name__)


class MailSender(Sender):
    name = "Sending mail"
    channel = "mail"
    most_per_hour = _MOST_PER_HOUR

    @staticmethod
    def is_on(context: Context) -> bool:
        return context.settings.find(MailSettings) is not None

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._mail = context.settings.get(MailSettings)
        self._last_sent = b""
        self._rendered: dict[_Events, bytes] = {}

    def send(self, message: Message, now: datetime) -> None:
        with translated_errors():
            draft = self._draft(message, now)
            if message.request:
                self.ledger.requests.link(draft.message_id, message.request)
            elif only := _only_decision(message):
                self.ledger.requests.link(f"{DECIDES}{draft.message_id}", only)
            self._last_sent = mail.compose(draft)
            account = self._account()
            mail.send(account, self._last_sent, sender=draft.sender, recipient=draft.recipient)

    def after_sending(self, message: Message, now: datetime) -> None:
        raw, self._last_sent = self._last_sent, b""
        try:
            mail.keep_sent(self._account(), raw)
        except mail.MailError as error:
            log.warning("No copy of %s was kept in Sent: %s", message.key, error)

    def _account(self) -> mail.Account:
        return account_of(self._mail, self.context.secrets, self.context.home.root)

    def _draft(self, message: Message, now: datetime) -> mail.Draft:
        thread: dict[str, Any] = message.reply_to or {}
        owners, address = self._mail.owners, request_address(self._mail, self.context.secrets)
        if message.ping:
            body = (
                _page([_plain(message.text), *_taps(message.taps, address)])
                if message.taps
                else None
            )
        else:
            body = reply_body(message, self.settings.vault_name or self.vault.root.name, address)
        events = self._calendar_file(message, now)
        threads_to = self.ledger.requests.linked(thread.get("message_id") or "")
        return mail.Draft(
            sender=self._mail.address,
            sender_name="Vault Assistant",
            reply_to=address if address != self._mail.address else None,
            # An owner who was since removed from the settings gets nothing more.
            recipient=thread["to"] if thread.get("to") in owners else owners[0],
            subject=mail.reply_subject(thread["subject"]) if thread else message.subject,
            text=body.text if body else disarmed(message.text),
            html=body.html if body else None,
            message_id=self._message_id(message),
            date=now,
            in_reply_to=thread.get("message_id"),
            references=tuple(thread.get("references", ())),
            # If our id is replaced, the mail that we answer usually leads to the request.
            cites_itself=bool(message.request) and threads_to != message.request,
            attachments=(*events, *map(_attached, message.enclosures)),
            auto_submitted="auto-replied" if thread else "auto-generated",
        )

    def _message_id(self, message: Message) -> str:
        name = message.unique_name(self.context.home.root)
        return f"<{name}.assistant@{self._mail.address.partition('@')[2]}>"

    def _calendar_file(self, message: Message, now: datetime) -> tuple[mail.Attachment, ...]:
        """A feed may take a day to refresh, and an attached .ics takes one tap."""
        if not (events := self._events_in(message)):
            return ()
        if events not in self._rendered:  # One process also renders those of the next answers.
            waiting = self.ledger.messages.pending(self.channel, _MOST_PER_HOUR)
            files = [events, *filter(None, map(self._events_in, waiting))]
            self._rendered = dict(zip(files, run_in_subprocess(_render, files, now), strict=True))
        return (mail.Attachment("events.ics", "text/calendar", self._rendered.pop(events)),)

    def _events_in(self, message: Message) -> _Events:
        table = EventTable(self.ledger)
        uids = dict.fromkeys(uid for receipt in message.receipts for uid in receipt.events)
        rows = {row.event.uid: row for uid in uids for row in table.with_uid(uid)}
        return tuple(row.event for row in rows.values() if not row.gone)


def _render(files: list[_Events], now: datetime) -> list[bytes]:
    return [render("Events", events, now=now) for events in files]


def _attached(enclosure: Enclosure) -> mail.Attachment:
    try:
        return mail.Attachment(enclosure.name, enclosure.media_type, enclosure.file.read_bytes())
    except OSError as error:
        raise AssistantError(f"{enclosure.name} cannot be read: {error.strerror}.") from None


@frozen
class _Part:
    """A piece of a mail's body, in both of its forms."""

    text: str
    html: str


def reply_body(message: Message, vault_name: str, address: str) -> _Part:
    """The outcome comes first, then what changed. The links of its taps write to `address`."""
    if is_digest := message.key.startswith("digest-"):
        parts = list(_digest(message, vault_name, address))
    else:
        parts = list(_content(message, vault_name, address)) or [_plain("Done.")]
    links = {}
    if note := message.note or next((r.note for r in message.receipts if r.note), None):
        links["Open in Obsidian"] = open_url(vault_name, note)
    if not (message.question or message.proposal or is_digest):
        links |= _links(message.taps, address)
    parts += [_buttons(links)] if links else []
    if message.request:
        cost = "no model used" if message.cost is None else f"cost {show_dollars(message.cost)}"
        footer = f"Request {message.request} · {cost}"
        parts.append(_Part(footer, f'<p style="color:#777;font-size:.85em">{escape(footer)}</p>'))
    return _page(parts)


def _page(parts: list[_Part]) -> _Part:
    return _Part(
        "\n\n".join(part.text for part in parts).strip() + "\n",
        '<!doctype html><html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
        f'<body><div style="{_PAGE}">{"".join(part.html for part in parts)}</div></body></html>',
    )


def _digest(message: Message, vault_name: str, address: str) -> Iterator[_Part]:
    """The buttons follow its first section, which says what needs the owner."""
    lines, tokens = message.text.split("\n"), Parser().parse(message.text)
    headings = [t.map[0] for t in tokens if t.type == "heading_open" and t.map and not t.level]
    end = next(filter(None, headings), len(lines))
    yield _markdown("\n".join(lines[:end]), vault_name)
    yield from _taps(message.taps, address)
    if lines[end:]:
        yield _markdown("\n".join(lines[end:]), vault_name)


def _content(message: Message, vault_name: str, address: str) -> Iterator[_Part]:
    if message.problem:
        yield _plain(message.problem, "Failed: " if message.failed else "Note: ")
    is_long = len(message.text) > _FIRST_SCREEN
    if message.text and not is_long:
        yield _markdown(message.text, vault_name)
    if question := message.question:
        yield _plain(question.in_full if message.proposal else question.above_links, "Question: ")
        if question.default:
            yield _plain(question.default, "Suggested: ")
        yield from _taps(() if message.proposal else message.taps, address)
        yield _plain("Reply to this mail, and the work goes on.")
    if message.proposal:
        yield from _proposal(message, address)
    if is_long:
        yield _markdown(message.text, vault_name)
        if message.receipts or message.drafts:
            yield _Part("---", '<hr style="border:0;border-top:1px solid #aaa">')
    if message.proposal and message.receipts:
        yield _plain("", "Done already:")
    yield from _receipts(message.receipts, vault_name)
    for draft in message.drafts:
        yield from _draft_parts(draft)
    if message.quotations:
        yield _plain("", "In the sources’ own words:")
        yield _markdown("\n".join(f"- {each}" for each in message.quotations), vault_name)


def _receipts(receipts: tuple[Receipt, ...], vault_name: str) -> Iterator[_Part]:
    """A lone receipt is the answer itself, and heads its details. So does one with a list."""
    if len(receipts) > 1 and any(receipt.items for receipt in receipts):
        for receipt in receipts:
            yield from _receipts((receipt,), vault_name)
        return
    lines = [_with_links(line, vault_name) for r in receipts for line in r.lines]
    if len(receipts) == 1:
        yield _paragraph(lines.pop(0))
    if lines:
        yield _bullets(lines)


def _proposal(message: Message, address: str) -> Iterator[_Part]:
    yield _plain("none of this is done yet.", "Needs your approval: ")
    verbatim = '<span style="white-space:pre-wrap">{}</span>'  # Every space and line break shows.
    changes = [_Part(disarmed(line), verbatim.format(_lines(line))) for line in message.proposal]
    if any("\n" in line for line in message.proposal):  # Bullets would indent what is written.
        yield from map(_paragraph, changes)
    else:
        yield _bullets(changes)
    yield _Part(f"Reply “approve {message.request}” or “reject {message.request}”.", "")
    yield from _taps(message.taps, address)


def _taps(taps: tuple[Tap, ...], address: str) -> Iterator[_Part]:
    for about, group in groupby(taps, lambda tap: tap.about):
        if about:
            yield _plain(about)
        yield _buttons(_links(group, address))


def _links(taps: Iterable[Tap], address: str) -> dict[str, str]:
    return {tap.label: mailto_url(address, tap.phrase, tap.phrase) for tap in taps}


def _draft_parts(draft: Letter) -> Iterator[_Part]:
    yield _plain(f"to {draft.to}" if draft.to else "with no address yet", "Draft for you to send, ")
    if draft.remark:
        yield _plain(draft.remark)
    text = f"Subject: {draft.subject}\n\n{draft.body}"
    indented = "\n".join(f"  {line}".rstrip() for line in text.splitlines())
    html = f'<blockquote style="{_STYLES["blockquote"]}">{_plain(text).html}</blockquote>'
    yield _Part(disarmed(indented), html)
    yield _buttons(
        {"Open the draft": mailto_url(draft.to, draft.subject, draft.body, draft.thread)}
    )


def _plain(text: str, label: str = "") -> _Part:
    lines = _lines(text)
    return _Part(
        label + disarmed(text), f"<p><b>{label}</b>{lines}</p>" if label else f"<p>{lines}</p>"
    )


def _bullets(parts: list[_Part]) -> _Part:
    items = "".join(f"<li>{part.html}</li>" for part in parts)
    return _Part(
        "\n".join("- " + part.text.replace("\n", "\n  ") for part in parts),
        f'<ul style="{_STYLES["ul"]}">{items}</ul>',
    )


def _with_links(text: str, vault_name: str) -> _Part:
    """For `_bullets` and `_paragraph`: plain text whose wikilinks open their notes."""
    html, at = "", 0
    for found in LINK_OR_EMBED.finditer(text):
        url = escape(open_url(vault_name, readable(found[1])))
        html += f'{_lines(text[at : found.start()])}<a href="{url}">{escape(label_of(found))}</a>'
        at = found.end()
    return _Part(disarmed(LINK_OR_EMBED.sub(label_of, text)), html + _lines(text[at:]))


def _paragraph(part: _Part) -> _Part:
    return _Part(part.text, f"<p>{part.html}</p>")


def _buttons(links: dict[str, str]) -> _Part:
    anchors = (
        f'<a href="{escape(url)}" style="{_BUTTON}">{escape(label)}</a>'
        for label, url in links.items()
    )
    text = "\n".join(f"{label}: {url}" for label, url in links.items())
    return _Part(text, f"<p>{''.join(anchors)}</p>")


def _markdown(text: str, vault_name: str) -> _Part:
    """`text` is inert. No HTML and no image gets through either way."""
    text = without_obsidian_marks(text).rstrip()

    def as_link(found: re.Match[str]) -> str:
        return f"[{label_of(found)}]({open_url(vault_name, readable(found[1]))})"

    return _Part(disarmed(as_text(text)), _html(LINK_OR_EMBED.sub(as_link, disarmed(text))))


def _lines(text: str) -> str:
    return escape(disarmed(text)).replace("\n", "<br>")


def _html(text: str) -> str:
    parser = Parser()
    tokens = parser.parse(text)
    for table in SyntaxTreeNode(tokens).walk():
        # Squeezed, a column that is out of sight would make every row tall.
        if table.type == "table" and len(table.children[0].children[0].children) > _FITTING_COLUMNS:
            table.attrs["style"] = "width:max-content"
    for token in tokens:
        if token.nesting == 1 and token.tag in _STYLES:
            token.attrSet("style", f"{_STYLES[token.tag]};{token.attrGet('style') or ''}")
    html: str = parser.renderer.render(tokens, parser.options, {})
    # A wide table or a long line of code scrolls by itself, and the text keeps its size.
    html = html.replace("<table", '<div style="overflow-x:auto"><table')
    html = html.replace("</table>", "</table></div>")
    # A proposal is such a block, and none of it may lie beyond the edge of a phone.
    plain = '<code class="language-text">'
    html = html.replace(f"<pre>{plain}", f'<pre style="white-space:pre-wrap">{plain}')
    return html.replace("<pre>", '<pre style="overflow-x:auto">')


def _only_decision(message: Message) -> str | None:
    """The request that its taps are for. They say what they are about if more needs the owner."""
    words = next((tap.words for tap in message.taps if not tap.about), "")
    named = re.match(f"(?:approve )?({ID_PATTERN})", words)
    return named[1] if named else None
