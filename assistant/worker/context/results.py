"""Earlier results that a request is about. They are added unasked, so only clean text is."""

import re
from contextlib import suppress

from assistant.domain.errors import AssistantError
from assistant.domain.wording import shorten
from assistant.ledger.requests import Record
from assistant.recall.relevance import related
from assistant.recall.words import stems
from assistant.vault.names import title_of, wikilink
from assistant.vault.properties import read_properties
from assistant.worker.context.fence import fenced
from assistant.worker.reading import clean_text, has_private_report, report_of
from assistant.worker.run import Run

RESULT_BYTES = 450

_MOST = 3
_CALLOUT = re.compile(r"^>.*", re.MULTILINE)
_DATE = re.compile(r"^\d{4}-\d\d-\d\d ")


def earlier_results(run: Run) -> str:
    """A search index that cannot be used must not stop the request."""
    records: list[Record] = []
    with suppress(AssistantError):
        records = related(run.home, run.ledger, run.record, _MOST)
    lines: list[str] = []
    room = RESULT_BYTES
    for record in records:
        if not has_private_report(run, record):
            line = _line(run, record, with_opening=not lines)
            room -= len(line.encode())
            lines += [line] if room >= 0 or not lines else []
    return fenced("Earlier results; read_note opens one by id", "\n".join(lines)) if lines else ""


def reference(run: Run, record: Record) -> str:
    """What may be said of any request: its id, its date and the owner's own words."""
    day = record.received.astimezone(run.settings.zone)
    return f"{record.id}, {day:%Y-%m-%d}, the owner asked: {shorten(record.text, 90)}"


def _line(run: Run, record: Record, *, with_opening: bool) -> str:
    parts = [f"- {reference(run, record)}"]
    path = report_of(run, record)
    if path and (not record.tainted or _is_in_owners_words(path, record)):
        parts.append(wikilink(path))
    if not record.tainted and (with_opening or not path) and (text := _opening(run, record, path)):
        run.open_notes()
        parts.append(text)
    return " → ".join(parts)


def _opening(run: Run, record: Record, path: str | None) -> str:
    """Reports put the verdict first."""
    if not record.note:
        return shorten(record.answer, 160)
    text = clean_text(run, path) if path else ""
    return shorten(_CALLOUT.sub("", read_properties(text)[1]), 160)


def _is_in_owners_words(path: str, record: Record) -> bool:
    """A tainted run chose its report's name, so the name may be a stranger's words."""
    title = _DATE.sub("", title_of(path))
    return set(stems(title)) <= set(stems(record.text))
