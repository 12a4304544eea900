"""Reports, drafts and goals."""

from assistant.domain.effects import Effect


class AddGoals(Effect):
    kind: str = "add_goals"
    goals: tuple[str, ...]


class WriteReport(Effect):
    kind: str = "write_report"
    title: str
    body: str


class Draft(Effect):
    """A letter for the owner to send. The assistant never sends it."""

    kind: str = "draft"
    to: str = ""
    subject: str
    body: str
