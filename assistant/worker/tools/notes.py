"""Reading notes, and adding to the ones that steer the assistant."""

from assistant.domain.effects import AddGoals, Remember
from assistant.vault.links import resolve
from assistant.worker.context.fence import fenced
from assistant.worker.reading import NOTE_BYTES, open_note
from assistant.worker.run import Run
from assistant.worker.tools.tool import Refusal, Tool, Words


def read_note(run: Run, name: Words, part: int = 1) -> str:
    """Read a note of the owner's vault, by name or path."""
    if not (path := resolve(run.vault, name)):
        raise Refusal("The vault has no such note.")
    data = open_note(run, path).encode()
    starts = range(0, len(data) or 1, NOTE_BYTES)
    if not 1 <= part <= len(starts):
        raise Refusal(f"The note has parts 1 to {len(starts)}.")
    text = data[starts[part - 1] :][:NOTE_BYTES].decode(errors="ignore")
    label = f"Note, part {part} of {len(starts)}" if len(starts) > 1 else "Note"
    return fenced(label, f"{path}\n\n{text}")


def remember(run: Run, text: Words) -> str:
    """Keep one lasting fact or preference that the owner stated, as a full sentence."""
    return run.stage(Remember(text=" ".join(text.split())))


def add_goals(run: Run, goals: list[Words]) -> str:
    """Add goals that the owner stated, each as a short title. To-dos are ranked against them."""
    if not goals:
        raise Refusal("Give at least one goal.")
    titles = dict.fromkeys(" ".join(goal.split()) for goal in goals)
    return run.stage(AddGoals(goals=tuple(titles)))


TOOLS = (Tool(read_note), Tool(add_goals, group="memory"), Tool(remember, group="memory"))
