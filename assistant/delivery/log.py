"""The monthly log: every request in the owner's words, with its answer beside it."""

from assistant.attention.summary import summary_lines
from assistant.context import Context
from assistant.domain.background import WATCH
from assistant.domain.recordings import Heard
from assistant.domain.request import MAX_REQUEST_CHARACTERS
from assistant.domain.wording import show_time
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.inert import inert_line
from assistant.vault.lines import append_lines, split_lines
from assistant.vault.log_pages import block_prefix, log_pages
from assistant.vault.names import wikilink

# Phones open long notes slowly, and each entry rewrites the note.
_PAGE_CHARACTERS = 300_000


def write_log(context: Context, record: Record, rows: list[EffectRow]) -> None:
    """The entry's block id makes a repeat harmless."""
    received = record.received.astimezone(context.settings.zone)
    block_id = f"{block_prefix(record.id)}{record.round}-{record.state}"
    for path in log_pages(context.settings, received):
        text = context.vault.read(path)
        if block_id in (text or ""):
            return
        if len(text or "") < _PAGE_CHARACTERS:
            break
    when = show_time(received, received.date())
    entry = [
        f"**{when}** · {record.channel} · `{record.id}` · {record.state} {block_id}",
        *(
            f"> {inert_line(context.secrets.redact(line))}".rstrip()
            for line in logged_words(record)
        ),
        "",
        *(f"- {_source(heard)}" for heard in context.ledger.requests.heard(record.id)),
        *(f"- {line}" for line in summary_lines(context, record, rows)),
        "",
    ]
    context.vault.write(path, append_lines(text or "", entry), expected=text)


def logged_words(record: Record) -> list[str]:
    """After a watch's condition comes our own prompt. A subject often only repeats the text."""
    text = record.text[:MAX_REQUEST_CHARACTERS]
    if record.channel == WATCH:
        return split_lines(text.partition("\n\n")[0])
    repeats = text.casefold().startswith(record.subject.casefold())
    return split_lines((text if repeats else f"{record.subject}\n{text}").strip())


def _source(heard: Heard) -> str:
    """The sweep takes the embed out of the inbox, and this link is then the way to the sound."""
    name = wikilink(heard.name) if heard.in_vault else inert_line(heard.name)
    return f"From your recording: {name}" if heard.own else f"{name} · {inert_line(heard.shown)}"
