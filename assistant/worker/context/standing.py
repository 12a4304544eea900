"""Instructions and goals. They are added unasked, so only clean text is."""

from assistant.vault.goals import Goal, parse_goals
from assistant.vault.instructions import INSTRUCTION_BYTES, read_instructions
from assistant.worker.context.fence import clip
from assistant.worker.reading import clean_text
from assistant.worker.run import Run

GOAL_BYTES = 300


def instructions(run: Run) -> str:
    path = run.settings.paths.instructions
    text = read_instructions(clean_text(run, path))
    return _section("The owner's standing instructions", text, INSTRUCTION_BYTES, path)


def read_goals(run: Run) -> list[Goal]:
    path = run.settings.paths.goals
    return parse_goals(clean_text(run, path), path)


def goals(run: Run) -> str:
    text = "\n".join(f"- {goal.title}" for goal in read_goals(run))
    return _section("The owner's goals", text, GOAL_BYTES, run.settings.paths.goals)


def _section(title: str, text: str, limit: int, path: str) -> str:
    shown = clip(text, limit, mark=f"[Cut here. More with read_note: {path}]")
    return f"{title}:\n{shown}" if text else ""
