"""What became of a request, as lines for Status.md, Today.md and the log, and in full."""

from dataclasses import replace

from assistant.base.patterns import regex
from assistant.base.text import code_block, paragraphs, shorten, show_count, show_dollars
from assistant.core.context import Context
from assistant.core.excerpts import is_listed, nested, outline, verdict
from assistant.core.feature import is_standing_order
from assistant.core.folding import Told, folded, proposal_of
from assistant.core.hooks import Preface, hooks
from assistant.core.undo import took_back
from assistant.domain.effect import BackgroundJob
from assistant.domain.message import Letter, OpenQuestion, Receipt
from assistant.domain.request import PASTED_MAIL
from assistant.domain.tap import STAMPED, disarmed
from assistant.ledger import Ledger
from assistant.ledger.outbox import EffectRow
from assistant.ledger.requests import Record
from assistant.vault.inert import inert, inert_line
from assistant.vault.links import wikilink
from assistant.vault.privacy import is_private

NOTHING_CHANGED = "Nothing was changed."
HEADLINE_CHARACTERS = 90
_ANSWERED = ("answer", "approval", "follow-up", "note", "wake")
_PROPOSES = "It only proposes"
# An underscore inside a word, as in many a note's name, marks nothing.
_MARKUP = regex(r"[\n\\`*\[\]<>&%$=~#^|]|(?<![^\W_])_|_(?![^\W_])")


def headline(record: Record) -> str:
    if is_standing_order(record) and record.subject:
        return f"{record.channel.title()}: {inert_line(record.subject)} `{record.id}`"
    return f"{inert_line(shorten(words_of(record), HEADLINE_CHARACTERS))} `{record.id}`"


def words_of(record: Record) -> str:
    return record.text or record.subject or "An attachment or a forward"


def entry(context: Context, record: Record, most: int = 6, *, with_cost: bool = True) -> list[str]:
    """A list item with the summary nested under it."""
    rows = context.ledger.effects.of_round(record.id, record.round)
    lines = [preface.brief for preface in prefaces(context, record)]
    lines += summary_lines(context, record, rows, with_cost=with_cost)
    most += sum(len(row.receipt.items) for row in rows if row.receipt)  # A list is an answer.
    if len(lines) > most + 1:
        said = set(map(inert_line, remarks(context, record, rows)))  # These are never left out.
        kept = [line for line in lines[most:] if line in said]
        lines[most:] = [f"and {len(lines) - most - len(kept)} more, in the log", *kept]
    if with_cost and lines[-2:-1] == [NOTHING_CHANGED]:  # With the cost, it is one line on a phone.
        lines[-2:] = [" ".join(lines[-2:])]
    return [f"- {headline(record)}", *map(nested, lines)]


def entry_in_full(context: Context, record: Record) -> list[str]:
    """Like `entry`, but the owner sees exactly what an open proposal would write.

    Several changes are a list. Where Markdown would alter one, they follow the entry as code.
    """
    now, rows = context.clock.now(), context.ledger.effects.of_round(record.id, record.round)
    for asked in (row.effect for row in rows if record.awaits == "answer"):
        if isinstance(asked, OpenQuestion):
            record = replace(record, reason=_without_choices(record.reason, asked))
    proposal = proposal_of(context, record, rows, now) if record.awaits == "approval" else []
    is_plain = not any(map(_MARKUP.search, proposal))
    if is_plain and len(proposal) < 2 and all(each in record.reason for each in proposal):
        return entry(context, record, with_cost=False)
    opening = record.reason.partition(_PROPOSES)[0] + _PROPOSES
    head, *rest = entry(context, replace(record, reason=""), with_cost=False)
    if is_plain:
        listed = "\n".join([inert_line(f"{opening}:"), *map(nested, map(inert_line, proposal))])
        return [head, nested(listed), nested(_how_to_decide(record.id)), *rest]
    asking = inert_line(f"{opening} what stands below. {_how_to_decide(record.id)}")
    blocks = proposal if any("\n" in each for each in proposal) else ["\n".join(proposal)]
    return [head, nested(asking), *rest, *(inert(code_block(each)) for each in blocks)]


def _without_choices(reason: str, asked: OpenQuestion) -> str:
    """The full stop after the last choice goes too, if the question has a mark of its own."""
    brief = asked.above_links
    ended = reason.replace(f"{asked.in_full}.", brief + "." * brief[-1:].isalnum())
    return ended.replace(asked.in_full, brief)


def summary_lines(
    context: Context,
    record: Record,
    rows: list[EffectRow],
    *,
    with_cost: bool = True,
    singly: bool = False,
) -> list[str]:
    """Inert Markdown, in items as `excerpts` has them.

    `singly` is for the log, which lists even like changes to many notes, and quotes no report.
    """
    lines = [inert_line(why)] if (why := record.obstacle or record.reason) else []
    told = _told(record, rows) if singly else folded(_told(record, rows))
    is_undone = any(row.state == "undone" for row in rows)
    # Models read these lines, and a report that was undone may live on in a private folder.
    written = (row for row in rows if row.state in ("applied", "undone"))
    reported_steps = {row.step for row in written if row.effect.holds_answer}
    if record.answer and not (0 in reported_steps or is_undone):
        lines += outline(record.answer)
    for row, receipt in told:
        if row.effect.is_result and receipt.note:
            is_quoted = (
                row.effect.holds_answer and bool(record.answer or row.step) and not is_undone
            )
            is_annex = getattr(row.effect, "is_annex", False)
            if is_quoted and (is_annex or not singly):
                lines.append(_with_verdict(context, record, row, receipt))
            else:
                lines.append(wikilink(receipt.note, receipt.text))
        elif not row.is_job:
            lines.append(inert_line(" ".join((receipt.text, *receipt.warnings))))
            lines += map(inert_line, receipt.items)
        elif receipt.text and row.number not in reported_steps:
            lines += outline(receipt.text)
    lines += map(inert_line, remarks(context, record, rows))
    if with_cost and (cost := context.ledger.spend.of(record.id)) is not None:
        lines.append(f"Cost: {show_dollars(cost)}")
    return lines


def whole_answer(context: Context, record: Record) -> str | None:
    """All that the owner was told, in full. None until there is an answer, and for a silent run."""
    if record.ending or (record.is_open and record.awaits not in _ANSWERED):
        return None
    rows = context.ledger.effects.of_round(record.id, record.round)
    if any(row.effect.is_silence for row in rows):
        return None
    receipts = (
        paragraphs(*receipt.lines, row.effect.body)
        if isinstance(row.effect, Letter)
        else receipt.plain
        for row, receipt in folded(_told(record, rows))
        if not row.effect.holds_answer
    )
    # A long answer is headed by the count of its unfound figures already.
    added = (said for said in remarks(context, record, rows) if f"] {said}\n" not in record.answer)
    return paragraphs(record.reason, disarmed(record.answer), *receipts, *added) or None


def remarks(context: Context, record: Record, rows: list[EffectRow]) -> list[str]:
    """What code adds to an answer that could pass for more than was done, as plain text."""
    taken_back = took_back(context.ledger, record.id)
    said = [
        *taken_back,
        *_pasted(context, record),
        *(said for each in hooks() for said in each.remarks(context, record)),
    ]
    if not record.is_open and had_no_effect(context.ledger, record, rows):
        return said if taken_back else [*said, NOTHING_CHANGED]
    to_come = (row.effect for row in rows if row.state == "pending")
    return said + [
        job.announcement for job in to_come if isinstance(job, BackgroundJob) and job.announcement
    ]


def prefaces(context: Context, record: Record) -> list[Preface]:
    return [preface for each in hooks() for preface in each.prefaces(context, record)]


def changed_notes(ledger: Ledger, record: Record) -> list[str]:
    """What it has really changed. The journal knows, whatever a model or a receipt says.

    That covers all its rounds, without its reports and without what was taken back since.
    """
    receipts = [(row.effect, row.receipt) for row in ledger.effects.of(record.id) if row.receipt]
    reports = {record.note, *(receipt.note for effect, receipt in receipts if effect.holds_answer)}
    writes = (write for write in ledger.journal.of(record.id) if write.state != "undone")
    # A move changes both of its paths.
    written = (path for w in writes for path in (w.placed and w.placed.source, w.path) if path)
    restored = (path for _, receipt in receipts for path in receipt.restored)
    return [path for path in dict.fromkeys([*written, *restored]) if path not in reports]


def had_no_effect(ledger: Ledger, record: Record, rows: list[EffectRow]) -> bool:
    """Whether a model worked on it and left nothing but words. `rows` are those of its round."""
    if not record.model or record.job:
        return False
    return all(map(_is_idle, rows)) and not changed_notes(ledger, record)


def _is_idle(row: EffectRow) -> bool:
    """Whether it did nothing that the journal would not show.

    An effect whose receipt names no note acts elsewhere, as a ping or a question does.
    """
    if row.effect.holds_answer or row.state in ("failed", "dropped"):
        return True
    names_note = bool(row.receipt and row.receipt.note)
    return row.state == "applied" and names_note and not row.effect.is_result


def _with_verdict(context: Context, record: Record, row: EffectRow, receipt: Receipt) -> str:
    """Beside and below the link, the report's words are withheld from models when it is."""
    path = receipt.note or ""
    link = wikilink(path, receipt.text)
    if getattr(row.effect, "is_annex", False):
        first, *rest = outline(record.answer) or [""]
        words, end, below = first.partition("\n")
        if rest and (below or is_listed(record.answer)):  # The rest would pass for part of a list.
            return "\n".join([link, *map(nested, [first, *rest])])
        return "\n".join([f"{words} {link}{end}{below}".lstrip(), *map(nested, rest)])
    if not context.vault.signature(path) or is_private(context, path):
        return link
    words, items = verdict(getattr(row.effect, "body", ""))
    title = getattr(row.effect, "title", "").removesuffix("…")
    if title and record.text.startswith(title):
        link = wikilink(path, "Report")  # The request stands right above it.
    return "\n".join([f"{words} {link}".lstrip(), *map(nested, items)])


def _pasted(context: Context, record: Record) -> list[str]:
    """A line of the owner's that arrived together with a pasted mail must not vanish unsaid."""
    attached = context.ledger.requests.attachments(record.id)
    lines = [
        line for each in attached if each.name == PASTED_MAIL for line in each.text.split("\n")
    ]
    count = sum(bool(line.strip()) for line in lines)
    said = (
        f"Read as a pasted mail, and not as your words: {show_count(count, 'line')}."
        " If one was yours, write it again below."
    )
    if any(STAMPED.fullmatch(line.strip()) for line in lines):
        said += " A tap among them was not obeyed, since a mail could forge one. Tap again."
    return [said] if count else []


def _told(record: Record, rows: list[EffectRow]) -> list[Told]:
    """What was applied, the answer's report first. An open question or wait is in the reason."""

    def is_answer(row: EffectRow) -> bool:
        return row.effect.holds_answer and bool(record.answer or row.step)

    return [
        (row, row.receipt)
        for row in sorted(rows, key=lambda row: not is_answer(row))
        if row.state == "applied" and row.receipt
        if not (row.effect.is_question and record.awaits == "answer")
        if not (row.effect.is_wait and record.awaits == "wake")
    ]


def section(title: str, lines: list[str], most: int | None = None) -> list[str]:
    if most and len(lines) > most:
        lines = [*lines[:most], f"- and {len(lines) - most:,} more"]
    return [f"## {title}", "", *lines, ""] if lines else []


def proposal_text(id: str, proposal: list[str]) -> str:
    """What a request that awaits approval gives as its reason."""
    return f"{_PROPOSES}: {'; '.join(proposal)}. {_how_to_decide(id)}"


def _how_to_decide(id: str) -> str:
    return f"Write “approve {id}” or “reject {id}”."
