"""What the run of a routine or a watch is told besides its request."""

from assistant.domain.background import BACKGROUND
from assistant.worker.context.week import week_facts
from assistant.worker.run import Run

QUIET_TOOLS = "quiet"


def background(run: Run) -> str:
    """Also loads the tool that it names."""
    if run.record.channel not in BACKGROUND:
        return ""
    if QUIET_TOOLS not in run.progress.groups:
        run.progress.groups.append(QUIET_TOOLS)
    routine = run.ledger.routines.at(run.record.thread)
    facts = f"{week_facts(run)}\n\n" if routine and routine.is_review else ""
    return (
        f"{facts}This is a run of a {run.record.channel} that the owner set up earlier. "
        "If nothing is worth their attention, call nothing_to_report."
    )
