"""The to-do list."""

from datetime import date
from typing import Literal

from assistant.domain.wording import shorten
from assistant.effects.todo_changes import ChangeTodo, TidyTodos
from assistant.effects.todos import AddTodo
from assistant.vault.goals import find_goal
from assistant.vault.privacy import is_private
from assistant.vault.recurrence import read_recurrence
from assistant.vault.tasks import Priority, Task, may_hold, task_key
from assistant.vault.todo_list import parse_tasks
from assistant.worker.context.fence import clip, fenced
from assistant.worker.context.standing import read_goals
from assistant.worker.reading import NOTE_BYTES, foreign_maker, require_public
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words


def add_todo(
    run: Run,
    title: Words,
    priority: Priority = "medium",
    due: date | None = None,
    repeat: str | None = None,
    goal: str | None = None,
    details: str = "",
) -> str:
    """Add a to-do. repeat: like "every 2 weeks". goal: one of the owner's, if it serves one."""
    title = " ".join(title.split())
    if repeat and not read_recurrence(repeat):
        raise Refusal('Give repeat in English, like "every 2 weeks" or "every month on the 1st".')
    if twin := _open_twin(run, title):
        return f"This is already open as {twin.ref}, so nothing is added. Say so."
    staged = (effect for effect in run.progress.effects if isinstance(effect, AddTodo))
    if earlier := next((e for e in staged if task_key(e.title) == task_key(title)), None):
        return run.stage(earlier)
    served = find_goal(read_goals(run), goal)
    todo = AddTodo(
        title=title,
        priority=priority,
        due=due,
        repeat=repeat,
        goal=served.title if served else None,
        details=tuple(line.strip() for line in details.splitlines() if line.strip()),
    )
    unknown = " The owner has no such goal, so none is linked." if goal and not todo.goal else ""
    return run.stage(todo) + unknown


def list_todos(run: Run, containing: str = "", open_foreign: bool = False) -> str:
    """List open to-dos with their refs. Those made from mail or web text are shown without
    their words unless open_foreign, after which changes need the owner's approval.
    """
    require_public(run, run.settings.paths.todo)
    run.open_notes()
    lines = (_line(run, task, open_foreign) for task in _open(run))
    found = "\n".join(line for line in lines if containing.casefold() in line.casefold())
    shown = clip(found, NOTE_BYTES, mark="[There are more. Narrow the list with `containing`.]")
    return fenced("Open to-dos", shown) if found else "None."


def change_todo(
    run: Run,
    ref: Words,
    status: Literal["done", "cancelled"] | None = None,
    due: str | None = None,
    priority: Priority | None = None,
) -> str:
    """Complete, cancel, reschedule or reprioritise a to-do. due: 2027-01-14, or "none"."""
    require_public(run, run.settings.paths.todo)
    ref = ref.removeprefix("^")
    if all(task.ref != ref for task in _open(run)):
        raise Refusal("No open to-do has this ref. Take it from list_todos.")
    if not (status or due or priority):
        raise Refusal("This changes nothing. Give a status, a due date or a priority.")
    day = _due(due)
    undate = bool(due) and not day
    return run.stage(ChangeTodo(ref=ref, status=status, due=day, undate=undate, priority=priority))


def tidy_todos(run: Run, action: Literal["sort", "archive"]) -> str:
    """Sort the list, or archive what is finished. Only when the owner asks for it."""
    require_public(run, run.settings.paths.todo)
    return run.stage(TidyTodos(action=action))


def _open(run: Run) -> list[Task]:
    paths = run.settings.paths
    tasks = parse_tasks(run.vault.read(paths.todo) or "", paths.goals)
    return [task for task in tasks if task.is_open]


def _open_twin(run: Run, title: str) -> Task | None:
    """Of a private list the model must not even learn whether it holds a title."""
    path = run.settings.paths.todo
    if is_private(run.settings, path) or not may_hold(run.vault.read(path) or "", title):
        return None
    return next((t for t in _open(run) if task_key(t.description) == task_key(title)), None)


def _line(run: Run, task: Task, open_foreign: bool) -> str:
    due = f", due {task.due:%a %Y-%m-%d}" if task.due else ""
    if maker := foreign_maker(run, task):
        if not open_foreign:
            return f"{task.ref}{due}: (not shown; the owner had asked: {shorten(maker.text, 80)})"
        run.taint()
    return f"{task.ref}, {task.priority}{due}: {task.description}"


def _due(text: str | None) -> date | None:
    if text is None or text.lower() == "none":
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Refusal('Give due as 2027-01-14, or "none".') from None


TOOLS = (
    Tool(add_todo, is_harmless=True, is_change=True),
    Tool(list_todos, group="todos", is_harmless=True),
    Tool(change_todo, group="todos", is_harmless=True, is_change=True),
    Tool(tidy_todos, group="todos", is_harmless=True, is_change=True),
)
