"""The memory and the standing instructions."""

from assistant.effects.steering import AddInstruction, ChangeMemory, Remember
from assistant.vault.memory import find_facts
from assistant.worker.reading import read_for_model
from assistant.worker.run import Run
from assistant.worker.tool import Tool, Words


def remember(run: Run, text: Words) -> str:
    """Keep one lasting fact or preference that the owner stated, as a full sentence."""
    return run.stage(Remember(text=" ".join(text.split())))


def correct_memory(run: Run, old: Words, new: Words) -> str:
    """Replace the memory that holds the words `old` by the full sentence `new`."""
    run.refuse_blanks(new)
    return run.stage(ChangeMemory(old=_whole_fact(run, old), new=" ".join(new.split())))


def forget(run: Run, text: Words) -> str:
    """Remove the memory that holds these words."""
    return run.stage(ChangeMemory(old=_whole_fact(run, text)))


def add_instruction(run: Run, text: Words) -> str:
    """Add a standing instruction, when the owner says how you are to work from now on."""
    return run.stage(AddInstruction(text=" ".join(text.split())))


def _whole_fact(run: Run, quoted: str) -> str:
    """So that a receipt or a proposal shows all that goes."""
    return str(find_facts(read_for_model(run, run.settings.paths.memory) or "", quoted)[0])


TOOLS = (
    Tool(remember, group="memory", is_harmless=True, is_change=True),
    Tool(correct_memory, group="memory", is_harmless=True, is_change=True),
    Tool(forget, group="memory", is_harmless=True, is_change=True),
    Tool(add_instruction, group="memory", is_harmless=True, is_change=True),
)
