"""The open tasks of the whole vault as they stand right now. The daemon asks a subprocess.

The index knows only dated tasks, and may be behind, so it merely says which notes to skip.
"""

from collections.abc import Iterator
from datetime import date

from assistant.base.errors import AssistantError
from assistant.base.home import Home
from assistant.base.patterns import regex
from assistant.base.settings import Settings
from assistant.features.search import best_matches, select, stems
from assistant.features.todos.effects import ChangeTodo
from assistant.features.todos.in_place import Bearings, ChangeTask
from assistant.vault.conventions import read_conventions
from assistant.vault.inert import readable
from assistant.vault.store import Vault
from assistant.vault.task_rows import TaskReader
from assistant.vault.tasks import Task, parse_tasks, task_key

_ARTICLES = frozenset(stems("the a an my der die das den mein meine meinen"))
_IN_NOTE = regex(r"(.+) in \[\[([^\[\]|]+)(?:\|.*)?\]\]")
_QUOTED = regex(r"[\"“„'‘](.+)[\"”“'’]")
_NOT_HOLDING = """
    SELECT path, signature FROM notes WHERE path NOT IN (
        SELECT key FROM documents WHERE id IN (SELECT rowid FROM texts WHERE texts MATCH ?)
    )
"""


Found = tuple[str, Task]
"""A task with the path of its note."""


def due(home: Home, settings: Settings, today: date, first: date, last: date) -> list[Found]:
    """Those of these days and the late ones, by date."""
    dated = [
        (day, (path, task))
        for path, task in _open_tasks(home, settings, only_dated=True)
        if (day := task.due or task.scheduled) and (day < today or first <= day <= last)
    ]
    # A backlog comes last, and from the latest on, so that it crowds nothing out.
    dated.sort(key=lambda pair: (pair[0] < today, abs(pair[0] - today)))
    return [each for _, each in dated]


def to_tick(home: Home, settings: Settings, words: str) -> ChangeTodo | tuple[bool, list[Found]]:
    """The change, if one task has all the words. Else whether any has, and the candidates.

    Words in quotes must be the whole title, and "in [[Note]]" looks only there.
    """
    placed = _IN_NOTE.fullmatch(words)
    wanted = set(stems(placed[1] if placed else words)) - _ARTICLES
    with_all = " AND ".join(f'"{each}"' for each in wanted)
    tasks = list(_open_tasks(home, settings, only_dated=False, holding=with_all))
    found = _matching(tasks, words)
    if placed:
        name = f"/{placed[2]}.md".casefold()
        there = [(path, task) for path, task in tasks if f"/{path}".casefold().endswith(name)]
        found = _matching(there, placed[1]) or found
    if len(found) == 1:
        return _ticking(settings, *found[0])
    if found:
        return True, found
    with_like = " OR ".join(f'"{each[:4]}"{"*" * (len(each) > 3)}' for each in wanted)
    tasks = list(_open_tasks(home, settings, only_dated=False, holding=with_like))
    near = best_matches(words, {str(n): task.description for n, (_, task) in enumerate(tasks)})
    return False, [tasks[int(n)] for n in near]


def _matching(tasks: list[Found], words: str) -> list[Found]:
    if quoted := _QUOTED.fullmatch(words):
        key = task_key(quoted[1])
        if whole := [(path, task) for path, task in tasks if task_key(task.description) == key]:
            return whole
    wanted = set(stems(words)) - _ARTICLES
    return [
        (path, task)
        for path, task in tasks
        if wanted and wanted <= set(stems(readable(task.description)))
    ]


def _ticking(settings: Settings, path: str, task: Task) -> ChangeTodo:
    if path == settings.paths.todo:
        return ChangeTodo(ref=task.exact_ref, status="done")
    vault = Vault(settings.vault)
    tasks = TaskReader(vault, settings).tasks(vault.read_or_empty(path))
    bearings, words = Bearings.of(task, tasks), task.description
    return ChangeTask(
        ref=task.ref, status="done", path=path, bearings=bearings, words=words, dated="due"
    )


def _open_tasks(
    home: Home, settings: Settings, *, only_dated: bool, holding: str = ""
) -> Iterator[Found]:
    """`holding` is a full-text query. A note that is known not to match it is not read."""
    vault, paths = Vault(settings.vault), settings.paths
    listed = parse_tasks(
        vault.read(paths.todo) or "", paths.goals, read_conventions(vault, settings)
    )
    yield from ((paths.todo, task) for task in listed if task.is_open)
    reader = TaskReader(vault, settings)
    has_none = "path NOT IN (SELECT path FROM tasks)" if only_dated else "NOT has_box"
    without = dict(select(home, f"SELECT path, signature FROM notes WHERE {has_none}"))
    without.update(select(home, _NOT_HOLDING, holding) if holding else ())
    for path in sorted(vault.notes("")):
        if without.get(path) == vault.signature(path) or reader.leaves_out(path):
            continue
        text = vault.read_or_empty(path, AssistantError)
        tasks = reader.counting(path, text) if only_dated else reader.tasks(text)
        yield from ((path, task) for task in tasks if task.is_open)
