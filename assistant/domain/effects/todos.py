"""Effects on the to-do list."""

from datetime import date
from typing import Literal

from assistant.domain.effects import Effect

Priority = Literal["high", "medium", "low"]


class AddTodo(Effect):
    verbatim = ("goal",)

    kind: str = "add_todo"
    title: str
    priority: Priority = "medium"
    due: date | None = None
    repeat: str | None = None
    """In the Tasks plugin's words, such as "every 2 weeks"."""
    goal: str | None = None
    details: tuple[str, ...] = ()
    """Lines that are indented under the task."""


class ChangeTodo(Effect):
    """Fields left at None stay as they are."""

    verbatim = ("ref",)

    kind: str = "change_todo"
    ref: str
    status: Literal["done", "cancelled"] | None = None
    due: date | None = None
    undate: bool = False
    priority: Priority | None = None


class TidyTodos(Effect):
    kind: str = "tidy_todos"
    action: Literal["sort", "archive"]
