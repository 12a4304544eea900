"""Which tasks outside the to-do list count, as rows for the index.

An open task counts if it has a date or a priority. Without either, it is part of a checklist.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from assistant.base.patterns import regex
from assistant.base.settings import Settings
from assistant.base.text import digest
from assistant.vault.changes import is_under
from assistant.vault.conflicts import conflict_original
from assistant.vault.conventions import read_conventions
from assistant.vault.names import folded
from assistant.vault.store import Vault
from assistant.vault.task_fields import read_tail
from assistant.vault.tasks import Task, tasks_in
from assistant.vault.template_notes import TemplateNotes

PRIORITIES = ("highest", "high", "medium", None, "low", "lowest")
"""In the plugin's order, in which a task without one comes before a low one."""

_PLACEHOLDER = regex(r"\{\{[^{}\n]++\}\}|<%")
TEMPLATE_TEXT = regex(r"\{\{ *+(?:date|time|title|value|name)\b|<%[-_*]*+\s", re.IGNORECASE)


class TaskRow(NamedTuple):
    line: int
    raw: str
    words: str
    due: str | None
    """The three dates are ISO dates, which sort as text."""
    scheduled: str | None
    start: str | None
    priority: int
    """Its place in `PRIORITIES`."""


class Tick(NamedTuple):
    words: str
    day: str


class TaskReader:
    """Reads the vault's settings once, and then any number of notes."""

    def __init__(self, vault: Vault, settings: Settings) -> None:
        paths = settings.paths
        ours = ["Assistant", *(path for path in vars(paths).values() if path != paths.goals)]
        self._goals, self._conventions = paths.goals, read_conventions(vault, settings)
        self._left_out = sorted({folded(place) for place in ours})
        self._templates = TemplateNotes(vault, settings)
        places = self._goals, self._left_out, self._templates.places
        self.signature = digest(repr((places, self._conventions)))
        """When it changes, all notes must be read again."""

    def rows(self, path: str, text: str) -> tuple[list[TaskRow], list[Tick]]:
        """The open tasks, and the ticked ones that say when they were done."""
        tasks = list(self.counting(path, text))
        ticks = [Tick(t.description, str(t.done_on)) for t in tasks if t.done and t.done_on]
        return [row_of(task, _own_priority(task)) for task in tasks if task.is_open], ticks

    def tasks(self, text: str) -> list[Task]:
        """All of a note's tasks, whether they count or not."""
        return tasks_in(text, self._conventions, self._goals)

    def counting(self, path: str, text: str) -> Iterator[Task]:
        """Open or not. An undated one may take its note's name as its scheduled date."""
        if self.leaves_out(path):
            return
        named = self._conventions.day_in_name(path)
        # A note with placeholders may be a template, or one in which a plugin left some behind.
        needs_date = bool(TEMPLATE_TEXT.search(text))
        for written in self.tasks(text):
            task = written if written.day else written._replace(scheduled=named)
            counts = task.day or (task.has_priority and not needs_date)
            if counts and task.description and not _PLACEHOLDER.search(task.raw):
                yield task

    def leaves_out(self, path: str) -> bool:
        """Whether it is the assistant's own, a template, a conflict copy or in the trash."""
        name = folded(path)
        return (
            any(is_under(name, place) for place in self._left_out)
            or path in self._templates
            or conflict_original(path) is not None
        )


def row_of(task: Task, priority: str | None) -> TaskRow:
    days = [day.isoformat() if day else None for day in (task.due, task.scheduled, task.start)]
    due, scheduled, start = days
    rank = PRIORITIES.index(priority)
    return TaskRow(task.line, task.raw, task.description, due, scheduled, start, rank)


def _own_priority(task: Task) -> str | None:
    return read_tail(task.raw).value("priority") or None
