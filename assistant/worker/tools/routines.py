"""Routines, and a background run's way to say nothing."""

from assistant.domain.background import BACKGROUND
from assistant.domain.routine_effects import StaySilent
from assistant.worker.run import Run
from assistant.worker.tools.tool import Refusal, Tool

QUIET = "quiet"


def nothing_to_report(run: Run) -> str:
    """End a routine's or watch's run without telling the owner anything."""
    if run.record.channel not in BACKGROUND:
        raise Refusal("The owner asked this, and expects an answer.")
    return run.stage(StaySilent())


TOOLS = (Tool(nothing_to_report, group=QUIET),)
