"""Effects on the to-do list."""

import re

from assistant.delivery.handlers.base import Handler
from assistant.delivery.superseding import is_owners_now, section_for
from assistant.delivery.writer import Writer
from assistant.domain.effects.todos import AddTodo, ChangeTodo, TidyTodos
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import show_count
from assistant.ledger.origins import task_items
from assistant.templates import template
from assistant.vault import todo_list
from assistant.vault.goals import Goal, find_goal, goal_for, parse_goals
from assistant.vault.inert import readable
from assistant.vault.lines import append_lines, split_lines, without_ending
from assistant.vault.store import UnreadableNote, check_properties
from assistant.vault.tasks import Task, detail_words, format_task, task_key
from assistant.vault.todo_list import parse_tasks

_TAG = re.compile(r" #[\w/-]+")
_MARK = re.compile(r"(?<!\S)!\w|[🔺⏫🔽⏬]")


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

    def _added(self, text: str, block_id: str, goal: Goal | None) -> str:
        style = self.context.settings.todo.format or todo_list.detect_style(text) or "emoji"
        link = goal.link if goal else None
        lines = format_task(self.effect, block_id=block_id, goal_link=link, style=style)
        return todo_list.add_task(
            text, lines, section_for(self.ledger, self.record.id, self.effect)
        )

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


class ChangeTodoHandler(Handler[ChangeTodo]):
    def apply(self, writer: Writer) -> Receipt:
        writer.edit(self.paths.todo, self._changed)
        return Receipt(text=f"To-do {self._changes()}: {self._title()}", note=self.paths.todo)

    def describe(self) -> str:
        return f"Make the to-do “{self._title()}” {self._changes()}"

    def is_safe_if_tainted(self) -> bool:
        task = self._task()
        return task is not None and self.made_in_this_thread(f"^{task.block_id}")

    def _changed(self, text: str) -> str:
        change = self.effect
        if not self._find(text).is_open:
            raise AssistantError(f"“{self._title()}” was finished meanwhile, and stays so.")
        if change.due or change.undate:
            text = todo_list.set_due(text, self._find(text), change.due)
        if change.priority:
            text = todo_list.set_priority(text, self._find(text), change.priority)
        if change.status:
            text = todo_list.set_status(text, self._find(text), change.status, self.now.date())
        return text

    def _find(self, text: str) -> Task:
        tasks = parse_tasks(text, self.paths.goals)
        if namesakes := [task for task in tasks if task.ref == self.effect.ref]:
            return max(namesakes, key=lambda task: task.is_open)
        raise AssistantError("A to-do that was to change has been reworded or deleted meanwhile.")

    def _changes(self) -> str:
        change = self.effect
        parts: list[str] = [change.status] if change.status else []
        if change.due or change.undate:
            parts.append(f"due {self.show(change.due)}" if change.due else "undated")
        if change.priority:
            parts.append(f"{change.priority} priority")
        return ", ".join(parts) or "unchanged"

    def _task(self) -> Task | None:
        try:
            return self._find(self.context.vault.read(self.paths.todo) or "")
        except AssistantError:
            return None

    def _title(self) -> str:
        task = self._task()
        return readable(task.description) if task else self.effect.ref


class TidyTodosHandler(Handler[TidyTodos]):
    def apply(self, writer: Writer) -> Receipt:
        if self.effect.action == "sort":
            writer.edit(self.paths.todo, todo_list.sort_tasks)
            return Receipt(text="To-do list sorted by due date", note=self.paths.todo)
        text = self.context.vault.read(self.paths.todo) or ""
        write = self.ledger.journal.find(writer.key, self.paths.todo)
        if write and writer.has_written(self.paths.todo):  # A repeat counts what the first moved.
            text = self.ledger.journal.text_before(write)
        check_properties(self.paths.todo, text)
        finished = todo_list.take_finished(text)[1]
        # The archive first: a crash in between leaves two copies rather than none.
        if finished:
            heading = ["", f"## {self.now:%Y-%m-%d}", ""]
            writer.edit(self.paths.archive, lambda text: append_lines(text, heading + finished))
            writer.edit(self.paths.todo, self._without_archived)
        count = len(parse_tasks("\n".join(finished)))
        return Receipt(text=f"Archived {show_count(count, 'to-do')}", note=self.paths.archive)

    def describe(self) -> str:
        return "Sort the to-do list" if self.effect.action == "sort" else "Archive finished to-dos"

    def _without_archived(self, text: str) -> str:
        rest, finished = todo_list.take_finished(text)
        archive = self.context.vault.read(self.paths.archive) or ""
        if not set(finished) <= set(map(without_ending, split_lines(archive))):
            raise AssistantError("The list changed while it was being archived.", fix="Ask again.")
        return rest
