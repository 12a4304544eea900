"""What the run of a routine or a watch, or a review, is told besides its request."""

from assistant.attention.week import Week, is_review
from assistant.domain.background import BACKGROUND, ROUTINE
from assistant.worker.context.fence import clip, fenced
from assistant.worker.reading import is_open_to_models
from assistant.worker.run import Run

QUIET_TOOLS = "quiet"

_LAST_ANSWER_BYTES = 1500


def background(run: Run) -> list[str]:
    """Also loads the tool that it names."""
    if is_review(run.ledger, run.record):
        return [week_facts(run), "Code appends these facts to your answer. Do not repeat them."]
    if run.record.channel not in BACKGROUND:
        return []
    run.load_group(QUIET_TOOLS)
    return [
        _last_answer(run) if run.record.channel == ROUTINE else "",
        f"This is one run of a {run.record.channel} that the owner set up earlier. "
        "If nothing is worth their attention, call nothing_to_report.",
    ]


def week_facts(run: Run) -> str:
    run.open_notes()
    return fenced(
        "The past seven days", Week(run.settings, run.home, run.ledger, run.clock.now()).facts()
    )


def _last_answer(run: Run) -> str:
    """So that a routine can tell what is new. One tainted run must not taint all later ones."""
    last = run.ledger.requests.last_answered(run.record.thread)
    if not (last and is_open_to_models(run, last)):
        return ""
    day = f"{last.written.astimezone(run.settings.zone):%A %Y-%m-%d}"
    if last.tainted:
        return f"This routine last had something to say on {day}, as request {last.id}."
    return fenced(f"What this routine said on {day}", clip(last.answer, _LAST_ANSWER_BYTES))
