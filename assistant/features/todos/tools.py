"""What a model may do with the to-do list, and what its prompt says of the owner's goals.

A tool's signature and docstring are what the model sees. A tool writes nothing: it stages an
effect, which is carried out once the run has ended.
"""

from dataclasses import replace
from datetime import date
from typing import Literal

from assistant.features.todos import listing
from assistant.features.todos.effects import AddTodo, ChangeTodo, TidyTodos
from assistant.features.todos.elsewhere import note_with
from assistant.features.todos.goals import Goal, find_goal, parse_goals
from assistant.features.todos.in_place import Bearings, ChangeTask
from assistant.vault.conventions import read_conventions
from assistant.vault.privacy import is_private
from assistant.vault.recurrence import first_due, tasks_rule
from assistant.vault.task_rows import TaskReader
from assistant.vault.tasks import Priority, Task, likeness, task_key
from assistant.worker.attachments import fenced
from assistant.worker.offer import Preview
from assistant.worker.prompt import PromptPart, excerpt
from assistant.worker.reading import clean_text, is_foreign, read_for_model, require_public
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words

_PAGE = 100
_UNKNOWN_REF = "No open to-do has this ref. Take it from list_todos."
_GOAL_BYTES = 300
_CUES = """to-dos, todos, tasks, due, overdue, tick*, cross off, done, finished, postpone*,
    priorit*, what s on my, what is on my, from my list, off my list, off the list, aufgaben,
    fällig*, überfällig*, erledigt*, abhaken, hak*, streich*, von der liste, von meiner liste"""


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
    title = read_conventions(run.vault, run.settings).without_filter(" ".join(title.split()))
    if repeat:
        repeat = tasks_rule(repeat)
        due = due or first_due(repeat, run.clock.now().date())
    served = find_goal(_read_goals(run), goal)
    todo = AddTodo(
        title=title,
        priority=priority,
        due=due,
        repeat=repeat,
        goal=served.title if served else None,
        details=tuple(line.strip() for line in details.splitlines() if line.strip()),
    )
    for earlier in run.progress.effects:  # A repeated call keeps the first one's spelling.
        if isinstance(earlier, AddTodo) and task_key(earlier.title) == task_key(title):
            todo = earlier if replace(todo, title=earlier.title) == earlier else todo
    told = run.stage(todo)  # A duplicate is staged too, so that its receipt tells the owner.
    if (not todo.details and _is_listed(run, todo)) or (todo.is_plain and note_with(run, todo)):
        return "This is there already, so nothing is added."
    if goal and not todo.goal:
        return f"{told} The owner has no such goal, so none is linked."
    return told


def list_todos(
    run: Run,
    containing: str = "",
    due_by: date | None = None,
    page: int = 1,
    open_foreign: bool = False,
) -> str:
    """List open to-dos of all notes, with refs. Those from mail or web text are shown without
    their words unless open_foreign, after which changes need the owner's approval.
    """
    require_public(run, run.settings.paths.todo)
    run.open_notes()
    if not (tasks := listing.matching(run, containing, due_by, open_foreign)):
        return "None."
    start, total = (page - 1) * _PAGE, len(tasks)
    if not 0 <= start < total:
        raise Refusal(f"There is no such page. The last is page {(total - 1) // _PAGE + 1}.")
    lines = listing.shown(run, tasks[start : start + _PAGE], open_foreign)
    listed = fenced(f"Open to-dos, {total} in total", "\n".join(lines))
    if more := total - start - len(lines):
        return f"{listed}\nThere are {more} more. Ask for page {page + 1}, or narrow the list."
    return listed


def change_todo(
    run: Run,
    ref: Words,
    status: Literal["done", "cancelled"] | None = None,
    due: str | None = None,
    priority: Priority | None = None,
    title: str | None = None,
) -> str:
    """Complete, cancel, reschedule, reprioritise or reword a to-do. due: 2027-01-14, or "none"."""
    require_public(run, run.settings.paths.todo)
    ref, title, day = ref.removeprefix("^"), " ".join((title or "").split()) or None, _due(due)
    if not (status or due or priority or title):
        raise Refusal("This changes nothing. Give a status, a due date, a priority or a title.")
    undate = bool(due) and not day
    change = ChangeTodo(
        ref=ref, status=status, due=day, undate=undate, priority=priority, title=title
    )
    task = listing.on_list(run).get(ref)
    task, effect = (task, change) if task else _in_place(run, change)
    told = run.stage(effect)
    changes = (
        status
        or (due and day != task.day)
        or priority not in (None, task.priority)
        or title not in (None, task.description)
    )
    return told if changes else "It is so already, so nothing is changed."


def tidy_todos(run: Run, action: Literal["sort", "archive"]) -> str:
    """Sort the list, or archive what is finished. Only when the owner asks for it."""
    require_public(run, run.settings.paths.todo)
    return run.stage(TidyTodos(action=action))


def _in_place(run: Run, change: ChangeTodo) -> tuple[Task, ChangeTask]:
    """The task that the ref names in another note, and the same change for that."""
    if not (found := listing.in_other_notes(run).get(change.ref)):
        raise Refusal(_UNKNOWN_REF)
    path, row = found
    text = read_for_model(run, path) or ""
    tasks = TaskReader(run.vault, run.settings).tasks(text)
    task = next((t for t in tasks if t.line == row.line and run.redact(t.raw) == row.raw), None)
    if not task:
        raise Refusal(_UNKNOWN_REF)
    if is_foreign(run, path, text):  # The receipt quotes it, and later turns read that.
        run.taint()
    dated = "due" if task.due or not task.day else "scheduled" if task.scheduled else "starting"
    bearings = Bearings.of(task, tasks)
    fields = {name: value for name, value in vars(change).items() if name != "kind"}
    return task, ChangeTask(
        path=path, bearings=bearings, words=task.description, dated=dated, **fields
    )


def _is_listed(run: Run, todo: AddTodo) -> bool:
    """False for a private list, of which the model must not even learn this much."""
    path, wanted = run.settings.paths.todo, likeness(todo.title, todo.due, todo.repeat)
    if is_private(run, path):
        return False
    return any(task.likeness == wanted for task in listing.on_list(run).values())


def _due(text: str | None) -> date | None:
    if text is None or text.lower() == "none":
        return None
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise Refusal('Give due as 2027-01-14, or "none".') from None


def _read_goals(run: Run) -> list[Goal]:
    path = run.settings.paths.goals
    return parse_goals(clean_text(run, path), path)


def _goals_prompt(run: Run) -> str:
    text = "\n".join(f"- {goal.title}" for goal in _read_goals(run))
    return excerpt("The owner's goals", text, _GOAL_BYTES, run.settings.paths.goals)


TOOLS = (
    Tool(add_todo, is_harmless=True, is_change=True),
    Tool(list_todos, group="todos", cues=_CUES, is_harmless=True, source="listing"),
    Tool(change_todo, group="todos", cues=_CUES, is_harmless=True, is_change=True),
    Tool(
        tidy_todos,
        group="todos",
        cues="sort, tidy, clean up, archiv*, sortier*, aufräumen",
        is_harmless=True,
        is_change=True,
    ),
)
PROMPT = (
    PromptPart("system", 2, _goals_prompt),
    Preview("Some open to-dos, by ref; list_todos has all", listing.meant, ("change_todo",)),
)
