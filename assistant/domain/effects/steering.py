"""Effects on memory, instructions and skills."""

from assistant.domain.effects import Effect


class Remember(Effect):
    is_about_memory = True

    kind: str = "remember"
    text: str


class ChangeMemory(Effect):
    is_about_memory = True
    verbatim = ("old",)

    kind: str = "change_memory"
    old: str
    new: str = ""
    """Empty: forget it."""


class AddInstruction(Effect):
    kind: str = "add_instruction"
    text: str


class SaveSkill(Effect):
    kind: str = "save_skill"
    name: str
    description: str
    body: str
    replace: bool = False
