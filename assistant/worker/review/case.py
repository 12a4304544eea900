"""All that a review goes by. It is put together once, so a restart reads the same."""

from datetime import timedelta

from assistant.domain.digest import digest
from assistant.domain.value import Value
from assistant.domain.wording import shorten
from assistant.improve.review.evidence import Evidence, gather, was_left_standing
from assistant.improve.review.ordering import Review
from assistant.improve.review.rejections import rejections
from assistant.improve.review.scope import behaviour_notes, current_text
from assistant.ledger.requests import Record
from assistant.vault.instructions import INSTRUCTION_BYTES, read_instructions
from assistant.vault.privacy import is_private
from assistant.worker.context.fence import clip, fenced
from assistant.worker.reading import is_foreign, is_withheld
from assistant.worker.run import Run

_SHOWN_REJECTIONS = 20
_SHOWN_REQUESTS = 20
_OTHER_NOTES_BYTES = 8_000
_REPLAYABLE_FOR = timedelta(days=60)


class Case(Value):
    dossier: str
    """What the analysts and the voters read. Empty: there is no evidence."""
    is_tainted: bool
    """Whether the dossier quotes foreign text."""
    tainted_requests: tuple[str, ...]
    notes: dict[str, str]
    """The text of each note that may be changed, by path."""
    digests: dict[str, str]
    replayable: tuple[str, ...]
    """Newest first."""


def open_case(run: Run, review: Review) -> Case:
    now = run.clock.now()
    evidence = _visible(run, gather(run.ledger, review.since or now - timedelta(days=7)))
    shown = sorted(evidence, key=lambda each: not each.sign)[:_SHOWN_REQUESTS]
    texts = {p: current_text(run.settings, p) for p in behaviour_notes(run, run.ledger)}
    notes = {path: text for path, text in texts.items() if not is_foreign(run, path, text)}
    recorded = (each.record for each in _visible(run, gather(run.ledger, now - _REPLAYABLE_FOR)))
    return Case(
        dossier=_dossier(run, review.remark, shown, notes) if shown or review.remark else "",
        is_tainted=any(each.sign and each.record.tainted for each in shown),
        tainted_requests=tuple(each.record.id for each in shown if each.record.tainted),
        notes=notes,
        digests={path: digest(text) for path, text in notes.items()},
        replayable=tuple(record.id for record in recorded if _is_replayable(run, record)),
    )


def _visible(run: Run, evidence: list[Evidence]) -> list[Evidence]:
    return [each for each in evidence if not _is_hidden(run, each.record)]


def _is_hidden(run: Run, record: Record) -> bool:
    is_private_routine = record.thread.endswith(".md") and is_private(run, record.thread)
    return is_private_routine or is_withheld(run, record)


def _is_replayable(run: Run, record: Record) -> bool:
    """Only a request that is complete in its own words."""
    stands_alone = not (record.parent or run.ledger.requests.matter(record.id))
    return stands_alone and was_left_standing(run.ledger, record)


def _dossier(run: Run, remark: str, evidence: list[Evidence], notes: dict[str, str]) -> str:
    # Quoting a tainted review's rejection would taint this review, and so every later one.
    clean = (each.what for each in rejections(run.ledger, run.vault) if not each.review.tainted)
    rejected = [each for each in clean if each.is_final]
    sections = {
        "The notes that steer the assistant": _notes(run, notes),
        "Recent requests": "\n".join(_entry(run, each) for each in evidence),
        "Rejected before, and never to be proposed again": "\n".join(
            f"- {each.note}: {each.summary}" for each in rejected[-_SHOWN_REJECTIONS:]
        ),
    }
    parts = [fenced(label, text) for label, text in sections.items() if text]
    return "\n\n".join(parts + ([f"The owner says: {clip(remark, 2000)}"] if remark else []))


def _notes(run: Run, notes: dict[str, str]) -> str:
    """The instructions in full. Skills and routines share the same room between them."""
    share = _OTHER_NOTES_BYTES // max(len(notes) - 1, 1)
    limits = {run.settings.paths.instructions: INSTRUCTION_BYTES}
    return "\n\n".join(
        f"=== {path}\n{clip(read_instructions(text), limits.get(path, share)) or '(empty)'}"
        for path, text in notes.items()
    )


def _entry(run: Run, evidence: Evidence) -> str:
    """Of a tainted request that went well, only the owner's words and figures are told."""
    record = evidence.record
    kinds = [row.effect.kind for row in run.ledger.effects.of_round(record.id, record.round)]
    is_quotable = bool(evidence.sign) or not record.tainted
    facts = {
        "Sign of trouble": evidence.sign,
        "Follows up": record.parent,
        "Routine": record.thread if record.thread.endswith(".md") else None,
        "Asked": shorten(record.text, 300),
        "Effects": shorten(", ".join(kinds), 120),
        "Words in the answer": len(record.answer.split()),
        "Answer": is_quotable and shorten(record.answer, 200),
        "Remark": is_quotable and shorten(record.reason, 200),
    }
    told = " | ".join(f"{name}: {fact}" for name, fact in facts.items() if fact)
    return f"- {record.id}, {record.state} | {told}"
