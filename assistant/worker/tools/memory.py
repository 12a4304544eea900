"""The memory and the standing instructions."""

from assistant.effects.steering import AddInstruction, ChangeMemory, Remember
from assistant.vault.instructions import with_instruction
from assistant.vault.memory import find_facts, with_fact
from assistant.worker.reading import clean_text, read_for_model
from assistant.worker.run import Run
from assistant.worker.tool import Tool, Words

# The effect is staged all the same, so that its receipt tells the owner.
_KNOWN = "This is there already, so nothing is added."


def remember(run: Run, text: Words) -> str:
    """Keep one lasting fact or preference that the owner stated, as a full sentence."""
    fact, known = " ".join(text.split()), clean_text(run, run.settings.paths.memory)
    told = run.stage(Remember(text=fact))
    return _KNOWN if with_fact(known, fact, "") == known else told


def correct_memory(run: Run, old: Words, new: Words) -> str:
    """Replace the memory that holds the words `old` by the full sentence `new`."""
    run.refuse_blanks(new)
    return run.stage(ChangeMemory(old=_whole_fact(run, old), new=" ".join(new.split())))


def forget(run: Run, text: Words) -> str:
    """Remove the memory that holds these words."""
    return run.stage(ChangeMemory(old=_whole_fact(run, text)))


def add_instruction(run: Run, text: Words) -> str:
    """Add a standing instruction, when the owner says how you are to work from now on."""
    words, known = " ".join(text.split()), clean_text(run, run.settings.paths.instructions)
    told = run.stage(AddInstruction(text=words))
    return _KNOWN if with_instruction(known, words) == known else told


def _whole_fact(run: Run, quoted: str) -> str:
    """So that a receipt or a proposal shows all that goes."""
    return str(find_facts(read_for_model(run, run.settings.paths.memory) or "", quoted)[0])


TOOLS = (
    Tool(remember, group="memory", is_harmless=True, is_change=True),
    Tool(correct_memory, group="memory", is_harmless=True, is_change=True),
    Tool(forget, group="memory", is_harmless=True, is_change=True),
    Tool(add_instruction, group="memory", is_harmless=True, is_change=True),
)
