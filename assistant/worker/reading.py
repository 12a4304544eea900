"""Reading the vault for a model, and knowing which text in it is not the owner's."""

import re

from assistant.domain.errors import AssistantError
from assistant.ledger.origins import task_items
from assistant.ledger.requests import Record
from assistant.vault.links import is_clipping
from assistant.vault.properties import BrokenProperties, read_properties
from assistant.vault.tasks import Task, task_key
from assistant.vault.todo_list import parse_tasks
from assistant.worker.run import Run

NOTE_BYTES = 24_000

# What sync clients add to the name of a conflict copy.
_COPY = re.compile(r"( \(.*\)|\.sync-conflict-[^/]*| \d+)\.md$")


def open_note(run: Run, path: str) -> str:
    """Taints the run if the note is foreign. Raises AssistantError if it cannot be read."""
    text = run.vault.read(path) if path.lower().endswith(".md") else None
    if text is None:
        raise AssistantError(f"{path} is not a note.")
    run.open_notes()
    if is_foreign(run, path, text):
        run.taint()
    return text


def is_foreign(run: Run, path: str, text: str) -> bool:
    real = run.vault.path(path).relative_to(run.vault.path("")).as_posix()
    places = {path, real}
    return any(_is_foreign_at(run, p, text) or _says_so(run, p, text) for p in places)


def foreign_maker(run: Run, task: Task) -> Record | None:
    """The request that wrote the to-do, if that was tainted."""
    maker = run.ledger.origins.of(*task_items(task.block_id, task_key(task.description)))
    return maker if maker and maker.tainted else None


def _is_foreign_at(run: Run, path: str, text: str) -> bool:
    paths = run.settings.paths
    names = {path.casefold(), _COPY.sub(".md", path).casefold()}
    # The inbox takes pasted and shared text, and the others quote every request's results.
    notes, folders = (paths.inbox, paths.status, paths.today), (paths.inbox_folder, paths.log)
    if names & {note.casefold() for note in notes}:
        return True
    if path.casefold().startswith(tuple(f"{folder.casefold()}/" for folder in folders)):
        return True
    if names & {paths.todo.casefold(), paths.archive.casefold()}:
        return any(foreign_maker(run, task) for task in parse_tasks(text, paths.goals))
    return any(map(run.ledger.origins.is_tainted, (path, _COPY.sub(".md", path))))


def _says_so(run: Run, path: str, text: str) -> bool:
    """By its properties, which go with a note when the owner moves it."""
    try:
        properties, _ = read_properties(text)
    except BrokenProperties:
        return True  # They may be a clipping's.
    maker = run.ledger.requests.find(str(properties.get("request", "")))
    return is_clipping(path, properties) or bool(maker and maker.tainted)
