"""Adding a to-do."""

import re
from typing import cast

from assistant.applying.handler import Handler
from assistant.applying.superseding import CHANGED, edited_like, is_owners_now
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.ledger.journal import Write
from assistant.ledger.origins import task_items
from assistant.templates import template
from assistant.vault import todo_list
from assistant.vault.goals import Goal, find_goal, goal_for, parse_goals
from assistant.vault.hunks import contents
from assistant.vault.inert import readable
from assistant.vault.revisions import revision
from assistant.vault.store import UnreadableNote
from assistant.vault.tasks import NewTask, Priority, Task, detail_words, format_task, task_key
from assistant.vault.todo_list import parse_tasks

_TAG = re.compile(r" #[\w/-]+")


_MARK = re.compile(r"(?<!\S)!\w|[🔺⏫🔽⏬]")


class AddTodo(Effect, NewTask):
    verbatim = ("goal",)

    kind: str = "add_todo"
    goal: str | None = None


class AddTodoHandler(Handler[AddTodo]):
    def apply(self, writer: Writer) -> Receipt:
        path, block_id = self.paths.todo, f"va-{writer.key}"
        tasks = parse_tasks(self.context.vault.read(path) or "", self.paths.goals)
        goal = self._goal()
        if not writer.has_written(path) and all(task.block_id != block_id for task in tasks):
            if is_owners_now(self.ledger, self.record.id, self.effect):
                return Receipt(text=f"Left as you changed it: {self.effect.title}", note=path)
            if twin := self._open_twin(tasks):
                return self._update(twin, writer)
            key = task_key(self.effect.title)
            self.ledger.origins.record(self.record.id, *task_items(block_id, key))
            writer.edit(
                path,
                lambda text: self._added(text, block_id, goal),
                start=template("todo", self.paths),
            )
        serves = f", for “{goal.title}”" if goal else ""
        return Receipt(text=f"To-do added: {self._summary()}{serves}", note=path)

    def describe(self) -> str:
        return " / ".join([f"Add the to-do {self._summary()}", *self.effect.details])

    def is_safe_if_tainted(self) -> bool:
        return True

    def owners_edit(self, write: Write, text: str) -> str | None:
        """For a to-do that was only moved, the section that it is in now."""
        written = {line for hunk in write.hunks for line in contents(hunk["added"])}
        for task in parse_tasks(text):
            if task.raw in written and task.block_id == f"va-{write.key}":
                return None if task.priority == self.effect.priority else task.priority
        return CHANGED

    def _added(self, text: str, block_id: str, goal: Goal | None) -> str:
        style = self.context.settings.todo.format or todo_list.detect_style(text) or "emoji"
        link = goal.link if goal else None
        lines = format_task(self.effect, block_id=block_id, goal_link=link, style=style)
        return todo_list.add_task(text, lines, self._section())

    def _section(self) -> Priority:
        """Where the owner had moved its earlier wording, unless it now names another priority."""
        todo = self.effect
        for old, edit in edited_like(self.ledger, self.record.id, todo):
            if (
                edit != CHANGED
                and old.priority == todo.priority
                and revision(old.title, todo.title)
            ):
                return cast(Priority, edit)
        return todo.priority

    def _open_twin(self, tasks: list[Task]) -> Task | None:
        """With details of its own it is another task, whose words must not be dropped."""
        key = task_key(self.effect.title)
        twins = (
            task
            for task in tasks
            if task.is_open
            and key in (task_key(task.description), task_key(_TAG.sub("", task.description)))
        )
        twin = next(twins, None)
        text = readable(self.context.vault.read(self.paths.todo) or "") if twin else ""
        return twin if all(detail_words(line) in text for line in self.effect.details) else None

    def _update(self, twin: Task, writer: Writer) -> Receipt:
        """Asking again with a date or `!high` means just that. Foreign text gets no such say."""
        todo, clean = self.effect, not self.record.tainted
        due = todo.due if clean and todo.due != twin.due else None
        # A priority that a model chose never overrules where the owner keeps the task.
        marked = clean and _MARK.search(self.record.text)
        moves = marked and todo.priority not in ("medium", twin.priority)

        def updated(text: str) -> str:
            text = todo_list.set_due(text, twin, due) if due else text
            if moves and (task := self._open_twin(parse_tasks(text, self.paths.goals))):
                return todo_list.set_priority(text, task, todo.priority)
            return text

        if due or moves:
            writer.edit(self.paths.todo, updated)
        facts = [f"now {todo.priority}"] if moves else []
        if day := due or twin.due:
            facts.append(f"{'now ' if due else ''}due {self.show(day)}")
        said = f"Already on the list: {todo.title}" + (f" ({', '.join(facts)})" if facts else "")
        return Receipt(text=said, note=self.paths.todo)

    def _goal(self) -> Goal | None:
        try:
            goals = parse_goals(self.context.vault.read(self.paths.goals) or "", self.paths.goals)
        except UnreadableNote:
            return None  # Today.md needs the goals too, and names the note on Status.md
        if self.effect.goal:
            return find_goal(goals, self.effect.goal)
        return goal_for(goals, self.effect.title)

    def _summary(self) -> str:
        todo = self.effect
        facts = [
            todo.priority != "medium" and todo.priority,
            todo.due and f"due {self.show(todo.due)}",
            todo.repeat,
        ]
        listed = ", ".join(fact for fact in facts if fact)
        return f"{todo.title} ({listed})" if listed else todo.title
