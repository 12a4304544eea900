"""Adding goals."""

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.templates import template
from assistant.vault.goals import parse_goals
from assistant.vault.inert import inert_words
from assistant.vault.lines import append_lines


class AddGoals(Effect):
    kind: str = "add_goals"
    goals: tuple[str, ...]


class AddGoalsHandler(Handler[AddGoals]):
    def apply(self, writer: Writer) -> Receipt:
        writer.edit(self.paths.goals, self._with_goals, start=template("goals", self.paths))
        said = "Goals added" if writer.has_written(self.paths.goals) else "Goals already there"
        return Receipt(text=f"{said}: {'; '.join(self.effect.goals)}", note=self.paths.goals)

    def describe(self) -> str:
        return f"Add the goals: {'; '.join(map(inert_words, self.effect.goals))}"

    def _with_goals(self, text: str) -> str:
        goals = parse_goals(text)
        known = {goal.title.casefold() for goal in goals}
        new = [inert_words(goal) for goal in self.effect.goals if goal.casefold() not in known]
        if any("#" not in goal.link for goal in goals):
            return append_lines(text, [f"- {goal}" for goal in new])
        return append_lines(text, [line for goal in new for line in ("", f"## {goal}")])
