"""The to-do list, and the goals that it is ranked against."""

from assistant.core.feature import Feature
from assistant.features.todos import asking
from assistant.features.todos.effects import (
    AddGoals,
    AddGoalsHandler,
    AddTodo,
    AddTodoHandler,
    ChangeTodo,
    ChangeTodoHandler,
    TidyTodos,
    TidyTodosHandler,
)
from assistant.features.todos.evidence import link_evidence
from assistant.features.todos.goals import find_goal, parse_goals
from assistant.features.todos.history import TaskHistory
from assistant.features.todos.in_place import ChangeTask, ChangeTaskHandler
from assistant.features.todos.items import TodoItems
from assistant.features.todos.phrases import PHRASES, jotted_todos
from assistant.features.todos.sections import DIGEST, TODAY
from assistant.features.todos.service import TodoHooks, TodoService
from assistant.vault.conventions import TodoSettings

__all__ = [
    "FEATURE",
    "AddGoals",
    "AddTodo",
    "ChangeTodo",
    "TaskHistory",
    "find_goal",
    "jotted_todos",
    "link_evidence",
    "parse_goals",
]

FEATURE = Feature(
    settings={"todo": TodoSettings},
    phrases=[*PHRASES, *asking.QUESTIONS],
    effects={
        AddTodo: AddTodoHandler,
        ChangeTodo: ChangeTodoHandler,
        ChangeTask: ChangeTaskHandler,
        TidyTodos: TidyTodosHandler,
        asking.TickTodo: asking.TickTodoHandler,
        asking.ShowDue: asking.ShowDueHandler,
        AddGoals: AddGoalsHandler,
    },
    services=[TodoService],
    hooks=TodoHooks(),
    today=TODAY,
    provides=[TodoItems, DIGEST],
    tools="assistant.features.todos.tools",
    templates=["todo.md", "goals.md"],
)
