"""What became of a request, as lines for Status.md, Today.md and the log."""

from datetime import datetime

from assistant.context import Context
from assistant.domain.background import ROUTINE
from assistant.domain.wording import shorten, show_dollars, show_time
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.ledger.routines import Routine
from assistant.vault.inert import inert_line
from assistant.vault.names import wikilink

_HEADLINE, _TRANSCRIPT = 90, 400


def headline(record: Record) -> str:
    if record.channel == ROUTINE and record.subject:
        return f"`{record.id}` Routine: {inert_line(record.subject)}"
    return f"`{record.id}` {inert_line(shorten(words_of(record), _HEADLINE))}"


def words_of(record: Record) -> str:
    return record.text or record.subject or "An attachment or a forward"


def summary_lines(
    context: Context, record: Record, rows: list[EffectRow], *, with_cost: bool = True
) -> list[str]:
    """Inert Markdown, one item to a line."""
    lines = []
    applied = [row for row in rows if row.state == "applied" and row.receipt]
    is_undone = any(row.state == "undone" for row in rows)
    is_in_report = any(row.effect.holds_answer for row in applied)
    if record.answer and not (is_in_report or is_undone):
        lines.append(inert_line(record.answer.replace("```text", "").replace("```", "")))
    for row in applied:
        assert row.receipt
        if row.effect.is_result and row.receipt.note:
            lines.append(wikilink(row.receipt.note, row.receipt.text))
        elif not row.effect.is_question or record.awaits != "answer":
            lines.append(inert_line(row.receipt.text))
    if why := record.obstacle or record.reason:
        lines.insert(0, inert_line(why))
    if with_cost and (cost := context.ledger.spend.of(record.id)) is not None:
        lines.append(f"Cost: {show_dollars(cost)}")
    return lines


def entry(context: Context, record: Record, most: int = 6, *, with_cost: bool = True) -> list[str]:
    """A list item with the summary nested under it."""
    rows = context.ledger.effects.of_round(record.id, record.round)
    lines = [*_heard(context, record), *summary_lines(context, record, rows, with_cost=with_cost)]
    if len(lines) > most + 1:
        lines[most:] = [f"and {len(lines) - most} more, in the log"]
    return [f"- {headline(record)}", *(f"\t- {line}" for line in lines)]


def _heard(context: Context, record: Record) -> list[str]:
    """A transcript that the headline holds whole is not repeated."""
    return [
        "From your recording"
        if heard.own and heard.text in shorten(record.text, _HEADLINE)
        else inert_line(shorten(heard.shown, _TRANSCRIPT))
        for heard in context.ledger.requests.heard(record.id)
    ]


def next_runs(routine: Routine, now: datetime) -> str:
    """Plain text, in the owner's zone."""
    if routine.state != "active":
        return routine.state
    runs = (run.astimezone(now.tzinfo) for run in routine.runs_after(now, 3))
    shown = ", ".join(show_time(run, now.date()) for run in runs)
    condition = " (if the week was active)" if routine.is_review else ""
    return f"next {shown}{condition}" if shown else "no further run"


def section(title: str, lines: list[str], most: int | None = None) -> list[str]:
    if most and len(lines) > most:
        lines = [*lines[:most], f"- and {len(lines) - most:,} more"]
    return [f"## {title}", "", *lines, ""] if lines else []
