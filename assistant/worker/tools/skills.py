"""Loading and writing skills."""

import re

from assistant.domain.digest import digest
from assistant.effects.steering import SaveSkill
from assistant.vault.skills import DESCRIPTION_CHARACTERS, NAME_CHARACTERS, NAME_PATTERN, skill_path
from assistant.worker.context import skills
from assistant.worker.context.fence import clip, fenced
from assistant.worker.reading import NOTE_BYTES, clean_text, read_for_model
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words


def load_skill(run: Run, name: str = "") -> str:
    """Load a skill before work that it fits."""
    usable = skills.usable(run)
    skill = next((each for each in usable if each.name.casefold() == name.casefold()), None)
    if skill is None:
        lines = "\n".join(skills.line(run, each) for each in usable)
        return f"The skills are:\n{clip(lines, NOTE_BYTES)}" if lines else "There are no skills."
    body = clip(skill.body, NOTE_BYTES, mark="[More with read_note, part 2.]")
    if clean_text(run, skill.path):
        return f"The owner's skill {skill.path}:\n\n{body}"
    run.taint()
    return fenced("A skill from the web", body)


def save_skill(
    run: Run, name: Words, description: Words, body: Words, replace: bool = False
) -> str:
    """Save a skill that the owner asked for. name: like trip-plan. description: one line on when
    to use it. body: the steps, in Markdown.
    """
    name = "-".join(name.lower().split())
    if len(name) > NAME_CHARACTERS or not re.fullmatch(NAME_PATTERN, name):
        raise Refusal(f"A name has up to {NAME_CHARACTERS} of a-z, 0-9 and single hyphens.")
    if len(description) > DESCRIPTION_CHARACTERS:
        raise Refusal(f"A description has up to {DESCRIPTION_CHARACTERS} characters.")
    path = skill_path(run.settings.paths.skills, name)
    exists = read_for_model(run, path) is not None
    if exists and not replace:
        raise Refusal("This skill exists. Load it, and set replace to change it.")
    run.refuse_blanks(body)
    version = digest(run.vault.read(path) or "") if exists else ""
    return run.stage(
        SaveSkill(name=name, description=description, body=body, replace=exists, version=version)
    )


TOOLS = (
    Tool(load_skill, is_harmless=True),
    Tool(save_skill, group="notes", is_harmless=True, is_change=True),
)
