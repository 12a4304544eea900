"""Effects on the exchange with the owner."""

from datetime import datetime
from typing import Literal

from assistant.domain.effects import Effect


class FlagUrgent(Effect):
    kind: str = "flag_urgent"
    text: str
    deadline: datetime | None = None
    """Wall time in the owner's zone. None: right now."""


class AskOwner(Effect):
    is_question = True

    kind: str = "ask_owner"
    question: str
    default: str = ""


Action = Literal["cancel", "retry", "undo", "approve", "reject"]


class Control(Effect):
    """Only a rule makes this, from the owner's own words. No tool offers it to a model."""

    is_owners_alone = True
    is_command = True

    kind: str = "control"
    action: Action
    target: str


class ShowStatus(Effect):
    is_command = True

    kind: str = "show_status"


class ImportInbox(Effect):
    """Take what the inbox already held at `init` as requests after all."""

    is_owners_alone = True

    kind: str = "import_inbox"
