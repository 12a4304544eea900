"""Follows the owner's edits to the to-do list, and has its conflict copies merged."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from assistant.base.text import digest
from assistant.core.context import Context
from assistant.core.handler import Writer
from assistant.core.hooks import Hooks
from assistant.core.service import Service, Stage
from assistant.domain.effect import Effect
from assistant.features.sync import OLDER_TODO_COPIES, copies_to_merge, may_be_copy
from assistant.features.todos.history import TaskHistory
from assistant.features.todos.index import lines_added
from assistant.features.todos.merging import Merge
from assistant.features.todos.phrases import todos_for_jot
from assistant.ledger.requests import Record
from assistant.ledger.state import StateMap, StateVar
from assistant.vault.changes import Settling
from assistant.vault.conventions import TASKS_SETTINGS, read_conventions
from assistant.vault.obsidian import config_problem
from assistant.vault.store import UnreadableNote
from assistant.vault.tasks import (
    TodoNote,
    read_todo_note,
    task_key,
)

# Nothing on the list is taken as an order, so the wait need only outlast a download.
_LONGEST_SETTLE = 2.0
_MERGED = StateMap[bool]("todo:merged", False)
"""Whether the conflict copy with this digest has been merged."""
_SEEN = StateVar[str]("todo:seen", "")
"""The digest of the last version that was observed."""
_OURS = StateVar[str]("todo:ours", "")
"""The digest of the last version that we wrote."""
_TICKED = StateVar[dict[str, int] | None]("todo:ticked", None)
"""How many ticked lines each task had in the last version."""


class TodoService(Service):
    name = "To-do list"
    stage = Stage.READ

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._path = self.settings.paths.todo
        self._changes = context.changes.follow(
            lambda rel: rel == self._path or may_be_copy(rel, self._path)
        )
        self._settling = Settling(min(context.settle_seconds, _LONGEST_SETTLE))

    def tick(self, now: datetime) -> float | None:
        if self._changes.is_stale or self._settling.has_missed(self._path, self.vault):
            with self._changes.looking():
                self._settling.notice([self._path, *self._copies()], self.vault)
                self._check_plugin(now)
        # A list and its copy arrive together, so neither is read before both are whole.
        if (settled := self._settling.settled()) and len(settled) == len(self._settling.waits()):
            with self.context.home.lock("delivery", wait=True):
                self._read(now)
            self._settling.done(settled)
        return max(self._settling.waits().values(), default=None)

    def _check_plugin(self, now: datetime) -> None:
        problems = {}
        if problem := config_problem(self.vault, TASKS_SETTINGS):
            problems["tasks"] = (
                f".obsidian/{TASKS_SETTINGS} {problem}, so the Tasks plugin's filter, format and"
                " statuses are not followed. Save the plugin's settings again in Obsidian."
            )
        self.ledger.faults.replace("plugin", problems, now, needs_owner=True)

    def _copies(self) -> list[str]:
        """Leaves out those from before `init`: they may be years old, and have no history."""
        older = self.ledger.state.get(OLDER_TODO_COPIES)
        return [rel for rel in copies_to_merge(self.context, self._path) if rel not in older]

    def _read(self, now: datetime) -> None:
        problems: dict[str, str] = {}
        in_conflict = False
        for path in (*self._copies(), self._path):
            try:
                text = self.vault.read(path)
                if path == self._path:
                    _observe(self.context, text, now)
                    is_agreed = not in_conflict and not problems
                    # The owner's version came with no conflict, so what it lacks was deleted.
                    if text and is_agreed and not _is_our_latest(self.context, text):
                        TaskHistory(self.ledger).note_all_shared()
                else:
                    in_conflict |= not text or self._merge(text, now)
            except UnreadableNote as error:
                problems[path] = str(error)
        self.ledger.faults.replace("todo", problems, now, needs_owner=True)

    def _merge(self, copy: str, now: datetime) -> bool:
        """Returns whether the copy was new."""
        version, text = digest(copy), self.vault.read(self._path)
        if self.ledger.state.get(_MERGED[version]) or not text:
            return False
        we_wrote_copy = self.ledger.journal.wrote(self._path, version)
        merge = Merge(
            known=TaskHistory(self.ledger).lines(),
            today=now.date(),
            goals=self.settings.paths.goals,
            copy_is_owners=_is_our_latest(self.context, text) and not we_wrote_copy,
            conventions=read_conventions(self.vault, self.settings),
        )
        writer = Writer(self.context, None, f"copy-{version}", now)
        writer.edit(self._path, lambda text: merge.run(text, copy))
        self.ledger.state.set(_MERGED[version], True)
        return True


class TodoHooks(Hooks):
    def without_model(self, context: Context, record: Record) -> Sequence[Effect]:
        return todos_for_jot(context, record)

    def before_write(self, context: Context, path: str, old: str, new: str, now: datetime) -> None:
        """Records which lines of the list are ours."""
        if path != context.settings.paths.todo:
            return
        _observe(context, old, now)
        ledger, goals, version = context.ledger, context.settings.paths.goals, digest(new)
        conventions = read_conventions(context.vault, context.settings)
        if added := lines_added(old, new):
            lines = _lines(TodoNote("\n".join(added), goals, conventions))
            ledger.state.set(_SEEN, version)  # It has no new tick, so nothing is left to observe.
        else:
            had, has = (_lines(read_todo_note(text, goals, conventions)) for text in (old, new))
            lines = {line: ref for line, ref in has.items() if line not in had}
        history, tasks = TaskHistory(ledger), {line: ref for line, ref in lines.items() if ref}
        history.note_ours(tasks or lines, now)
        if tasks and len(tasks) < len(lines):  # Whoever gets a new task gets its details with it.
            history.note_owners(dict.fromkeys(lines.keys() - tasks, ""), now)
        ledger.state.set(_OURS, version)


def _is_our_latest(context: Context, text: str) -> bool:
    return context.ledger.state.get(_OURS) == digest(text)


def _observe(context: Context, text: str | None, now: datetime) -> None:
    """Records a version's ticks and lines. An empty version is a download in progress."""
    ledger = context.ledger
    if not text or ledger.state.get(_SEEN) == digest(text):
        return
    conventions = read_conventions(context.vault, context.settings)
    note = read_todo_note(text, context.settings.paths.goals, conventions)
    tasks = note.tasks.values()
    # Ticks are counted, because each round of a recurring task leaves one more ticked line.
    ticked = [(digest(task_key(task.description), 8), task) for task in tasks if task.done]
    counts = Counter(key for key, _ in ticked)
    with ledger.transaction():
        if (before := ledger.state.get(_TICKED)) is not None:
            new = counts - Counter(before)
            words = {key: task.description for key, task in ticked}
            for key in new.elements():
                TaskHistory(ledger).add_tick(words[key], now)
        if not _is_our_latest(context, text):
            TaskHistory(ledger).note_owners(_lines(note), now)
        ledger.state.set(_TICKED, dict(counts))
        ledger.state.set(_SEEN, digest(text))


def _lines(note: TodoNote) -> dict[str, str]:
    """Maps each line to its task's ref, which is empty for the text between the tasks."""
    refs = {task.raw: task.ref for task in note.tasks.values()}
    return dict.fromkeys(note.prose().values(), "") | refs
