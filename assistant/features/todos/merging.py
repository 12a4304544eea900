"""Merges a conflict copy into the to-do list, task by task.

Sync keeps no common ancestor. The ledger's history of each line stands in for one: who wrote it,
when, and whether it has been in a version that the owner saved.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date
from operator import attrgetter

from assistant.base.frozen import frozen
from assistant.features.todos import notes
from assistant.features.todos.history import KnownLine
from assistant.vault.conventions import PLAIN, Conventions
from assistant.vault.lines import indent_of, join_lines, replace_line, splice, without_ending
from assistant.vault.properties import properties_end
from assistant.vault.task_fields import read_tail
from assistant.vault.tasks import (
    Task,
    TodoNote,
    parse_tasks,
    section_priority,
)


@frozen
class Merge:
    """Merges a conflict copy into the list. Where both changed a task, the owner wins."""

    known: Mapping[str, KnownLine]
    today: date
    goals: str
    copy_is_owners: bool
    """Obsidian Sync puts our version into the copy. Syncthing puts the older one there."""
    conventions: Conventions = PLAIN

    def run(self, text: str, copy: str) -> str:
        other = TodoNote(copy, self.goals, self.conventions)
        text = self._with_news(text, other)
        if self.copy_is_owners:
            text = self._with_moves(self._without_deleted(text, other), other)
        return self._with_prose(text, other)

    def _with_news(self, text: str, other: TodoNote) -> str:
        listed = self._tasks(text)
        in_list, in_copy = {t.raw for t in listed}, {t.raw for t in other.tasks.values()}
        news = {
            index: task
            for index, task in other.tasks.items()
            if task.raw not in in_list and not self._is_outdated(task.raw)
        }
        twins = self._pair(news, [task for task in listed if task.raw not in in_copy])
        had = self._had_with(listed, other.tasks.values())
        had |= {line.ref for line in self.known.values() if line.shared}
        added_until = 0
        for index, task in news.items():
            if twin := twins.get(index):
                text = self._merge_twins(text, twin, task)
            elif task.line >= added_until and not (task.raw in self.known and task.ref in had):
                added_until = other.end_of(index)
                text = notes.add_task(text, other.lines_of(index), task.priority)
        return text

    def _pair(self, news: Mapping[int, Task], unmatched: list[Task]) -> dict[int, Task]:
        """The same task in the list: by block id, then as a duplicate, and last by its words."""
        twins: dict[int, Task] = {}
        for name in map(attrgetter, ("block_id", "likeness", "ref")):
            paired = {twin.line for twin in twins.values()}
            free = {name(t): t for t in reversed(unmatched) if name(t) and t.line not in paired}
            for index, task in news.items():
                twin = free.get(name(task))
                if twin and index not in twins and self._may_be_one(twin, task):
                    twins[index] = free.pop(name(task))
        return twins

    def _may_be_one(self, twin: Task, other: Task) -> bool:
        """With two block ids, or typed on two devices for different dates, they are two tasks."""
        if twin.block_id and other.block_id:
            return twin.block_id == other.block_id
        return twin.likeness == other.likeness or twin.raw in self.known or other.raw in self.known

    def _is_outdated(self, raw: str) -> bool:
        """A line that was once on the list, and that the other side has changed or deleted."""
        line = self.known.get(raw)
        return line is not None and (line.shared or self.copy_is_owners)

    def _merge_twins(self, text: str, twin: Task, other: Task) -> str:
        twin = next(task for task in self._tasks(text) if task.raw == twin.raw)
        in_copy, in_list = self.known.get(other.raw), self.known.get(twin.raw)
        only_copy_changed = in_list and (in_copy is None or in_list.since < in_copy.since)
        if only_copy_changed and (other.done or not twin.done):
            text = replace_line(text, twin.line, other.raw)
            if _sign(other) != _sign(twin) and other.priority != twin.priority:
                return notes.move_task(text, other, other.priority)
        elif other.done and twin.is_open and not twin.repeat:
            return notes.set_status(
                text, twin, "done", other.done_on or self.today, self.conventions
            )
        elif not (in_copy or in_list) and other.is_open and other.likeness != twin.likeness:
            # The owner changed it on two devices, and neither wording may be lost.
            line = notes.without_block_id(other.raw).lstrip(" \t>")
            if all(task.raw != line for task in self._tasks(text)):
                return notes.add_task(text, [line], other.priority)
        return text

    def _without_deleted(self, text: str, other: TodoNote) -> str:
        note, kept = TodoNote(text, self.goals, self.conventions), list(other.tasks.values())
        alike = {task.likeness for task in kept}
        lacking = self._had_with(kept, note.tasks.values()) - {task.ref for task in kept}
        deleted = [
            index
            for index, task in note.tasks.items()
            if task.ref in lacking and task.likeness not in alike
        ]
        if len(deleted) > len(kept):
            return text  # The copy is more likely cut short than the owner's wish.
        stay = {*map(without_ending, other.lines), *(task.raw for task in note.tasks.values())}
        gone = {note.tasks[index].line for index in deleted}
        for index in deleted:
            details = range(note.tasks[index].line, note.end_of(index))
            gone |= {n for n in details if without_ending(note.lines[n]) not in stay}
        return join_lines((line for n, line in enumerate(note.lines) if n not in gone), like=text)

    def _with_moves(self, text: str, other: TodoNote) -> str:
        sections = {(task.raw, task.priority) for task in other.tasks.values()}
        wanted = {task.raw: task.priority for task in other.tasks.values() if not task.indent}
        for task in self._tasks(text):
            if task.raw in wanted and (task.raw, task.priority) not in sections:
                text = notes.move_task(text, task, wanted[task.raw])
        return text

    def _with_prose(self, text: str, other: TodoNote) -> str:
        """New text goes below what it followed in the copy. New details go only to their task."""
        note, prose = TodoNote(text, self.goals, self.conventions), other.prose()
        places = {words: index for index, words in note.prose().items()}
        places |= {
            name: i for i, block in enumerate(note.blocks) if (name := section_priority(block))
        }
        places |= {name: i for i, task in note.tasks.items() for name in (task.ref, task.raw)}
        new: dict[int, list[str]] = defaultdict(list)
        below, gap, is_orphan = properties_end(note.lines), False, False
        for index, block in enumerate(other.blocks):
            task, words = other.tasks.get(index), prose.get(index, "")
            names = (task.raw, task.ref) if task else (words or section_priority(block),)
            place = next((places[name] for name in names if name in places), None)
            is_detail = indent_of(block.text) > 1
            if block.kind != "blank" and not is_detail:
                is_orphan = bool(task) and place is None
            if place is not None:
                below = below if is_detail else note.end_of(place)
            elif words and not is_orphan and not self._is_outdated(words):
                new[below] += [""] * gap + words.split("\n")
            gap = block.kind == "blank"
        for at in sorted(new, reverse=True):
            text = splice(text, at, at, new[at])
        return text

    def _had_with(self, tasks: list[Task], ours: Iterable[Task]) -> set[str]:
        """The refs that a device with these tasks must have had too. In doubt, it had not."""
        lines = sorted(self.known.values(), key=lambda line: line.since, reverse=True)
        first = {line.ref: line for line in lines if line.ref}
        # Without a block id, a task of ours that looks the same may have been typed again.
        arrived = [
            line.since
            for task in tasks
            if (line := first.get(task.ref)) and (task.block_id or not line.ours)
        ]
        if not arrived:
            return set()
        # Tasks that we added together may be uploaded apart, so the latest batch is in doubt.
        reached, latest = max(arrived), max(line.since for line in first.values())
        had = {
            ref
            for ref, line in first.items()
            if line.since <= reached and (line.since < latest or line.shared)
        }
        newest = [task for task in ours if task.ref in first and first[task.ref].since == latest]
        return had | _added_before(newest, {task.ref for task in tasks if task.block_id})

    def _tasks(self, text: str) -> list[Task]:
        return parse_tasks(text, self.goals, self.conventions)


def _added_before(batch: list[Task], arrived: set[str]) -> set[str]:
    """A section grows at its end, so a device with one task of a batch had those above it."""
    last = {task.priority: task.line for task in batch if task.ref in arrived}
    return {task.ref for task in batch if task.line < last.get(task.priority, 0)}


def _sign(task: Task) -> str | None:
    return read_tail(task.raw).value("priority")
