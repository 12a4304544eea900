"""Reports, drafts and goals."""

from assistant.domain.effects import Effect


class AddGoals(Effect):
    kind: str = "add_goals"
    goals: tuple[str, ...]


class WriteReport(Effect):
    is_result = True
    holds_answer = True

    kind: str = "write_report"
    title: str
    body: str


class Draft(Effect):
    """A letter for the owner to send. The assistant never sends it."""

    is_result = True
    verbatim = ("to",)

    kind: str = "draft"
    to: str = ""
    subject: str
    body: str
