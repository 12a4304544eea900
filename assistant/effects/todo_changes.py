"""Changing a to-do, and tidying the list."""

from datetime import date
from typing import Literal

from assistant.applying.handler import Handler
from assistant.applying.writer import Writer
from assistant.domain.effect import Effect
from assistant.domain.errors import AssistantError
from assistant.domain.message import Receipt
from assistant.domain.wording import show_count
from assistant.vault import todo_list
from assistant.vault.inert import readable
from assistant.vault.lines import append_lines, split_lines, without_ending
from assistant.vault.store import check_properties
from assistant.vault.tasks import Priority, Task
from assistant.vault.todo_list import parse_tasks


class ChangeTodo(Effect):
    """Fields left at None stay as they are."""

    verbatim = ("ref",)

    kind: str = "change_todo"
    ref: str
    status: Literal["done", "cancelled"] | None = None
    due: date | None = None
    undate: bool = False
    priority: Priority | None = None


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
        if change.priority:
            text = todo_list.set_priority(text, self._find(text), change.priority)
        task = self._find(text)
        if change.due or change.undate:
            text = todo_list.set_due(text, task, change.due)
            task = next(t for t in parse_tasks(text, self.paths.goals) if t.line == task.line)
        if change.status:
            text = todo_list.set_status(text, task, change.status, self.now.date())
        return text

    def _find(self, text: str) -> Task:
        found = [t for t in self._namesakes(text) if self.effect.ref in (t.ref, t.exact_ref)]
        if found:
            return max(found, key=lambda task: task.is_open)
        raise AssistantError("A to-do that was to change has been reworded or deleted meanwhile.")

    def _namesakes(self, text: str) -> list[Task]:
        ref = self.effect.ref.partition(".")[0]
        return [task for task in parse_tasks(text, self.paths.goals) if task.ref == ref]

    def _changes(self) -> str:
        change = self.effect
        parts: list[str] = [change.status] if change.status else []
        if change.due or change.undate:
            parts.append(f"due {self.show(change.due)}" if change.due else "undated")
        if change.priority:
            parts.append(f"{change.priority} priority")
        return ", ".join(parts) or "unchanged"

    def _task(self) -> Task | None:
        """Any that has its words. A new date has changed the exact ref."""
        try:
            return next(iter(self._namesakes(self.context.vault.read(self.paths.todo) or "")), None)
        except AssistantError:
            return None

    def _title(self) -> str:
        task = self._task()
        return readable(task.description) if task else self.effect.ref


class TidyTodos(Effect):
    kind: str = "tidy_todos"
    action: Literal["sort", "archive"]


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
