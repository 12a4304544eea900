"""Reading, creating and editing notes."""

from assistant.effects.editing import CreateNote, EditNote
from assistant.effects.goals import AddGoals
from assistant.ledger.requests import Record
from assistant.vault.editing import edited
from assistant.vault.inert import inert
from assistant.vault.links import resolve
from assistant.vault.names import note_name
from assistant.vault.places import require_owners_note, spelled_as_in
from assistant.worker.context.fence import clip, fenced
from assistant.worker.context.results import reference
from assistant.worker.reading import (
    NOTE_BYTES,
    is_open_to_models,
    open_note,
    parts_of,
    read_for_model,
    report_of,
    require_public,
)
from assistant.worker.run import Run
from assistant.worker.tool import Refusal, Tool, Words

MAX_REPLACED_CHARACTERS = 4000


def read_note(run: Run, name: Words, part: int = 1) -> str:
    """Read a note of the owner's vault, by name or path."""
    path = resolve(run.vault, name)
    record = None if path else run.ledger.requests.find(name)
    if record and is_open_to_models(run, record):
        if not record.note:
            return _answer(run, record)
        path = report_of(run, record)
    if not path:
        raise Refusal("The vault has no such note.")
    parts = parts_of(open_note(run, path))
    if not 1 <= part <= len(parts):
        raise Refusal(f"The note has parts 1 to {len(parts)}.")
    label = f"Note, part {part} of {len(parts)}" if len(parts) > 1 else "Note"
    return fenced(label, f"{path}\n\n{parts[part - 1]}")


def _answer(run: Run, record: Record) -> str:
    run.open_notes()
    if record.tainted:
        run.taint()
    return fenced("Earlier result", f"{reference(run, record)}\n{clip(record.answer, NOTE_BYTES)}")


def create_note(run: Run, name: Words, body: Words) -> str:
    """Create a note that the owner asked for by name, such as Projects/Conventions."""
    path = _new_path(run, name)
    require_owners_note(run.vault, run.settings.paths, path)
    require_public(run, path)
    if _as_staged(run, path) is not None:
        raise Refusal("This note exists. Use edit_note, or another name.")
    return f"{run.stage(CreateNote(path=path, body=body))} Its path is {path}."


def _new_path(run: Run, name: str) -> str:
    """Folders that exist keep their names, however odd. What is new is made portable."""
    *folders, title = name.removeprefix("[[").removesuffix("]]").removesuffix(".md").split("/")
    if any(not part.strip() or part.startswith(".") for part in (*folders, title)):
        raise Refusal("Give a name inside the vault, such as Projects/Conventions.")
    path = ""
    for folder in folders:
        known = spelled_as_in(run.vault, path + folder)
        path = f"{known if run.vault.path(known).is_dir() else path + note_name(folder)}/"
    return spelled_as_in(run.vault, f"{path}{note_name(title)}.md")


def edit_note(run: Run, name: Words, old: str = "", new: str = "") -> str:
    """Replace the text `old`, which the note must hold exactly once. Without `old`, append."""
    created = (effect.path for effect in run.progress.effects if isinstance(effect, CreateNote))
    path = next((p for p in created if name in (p, p[:-3])), None) or resolve(run.vault, name)
    if not path:
        raise Refusal("The vault has no such note.")
    if old == new or len(old) > MAX_REPLACED_CHARACTERS:
        raise Refusal(f"Give a change, to at most {MAX_REPLACED_CHARACTERS:,} characters.")
    require_owners_note(run.vault, run.settings.paths, path)
    effect = EditNote(path=path, old=old, new=new)
    if effect not in run.progress.effects:
        edited(_as_staged(run, path) or "", old, new)
    return run.stage(effect)


def _as_staged(run: Run, path: str) -> str | None:
    """The note as this run's earlier calls will leave it. The model is not shown the text."""
    text = read_for_model(run, path)
    for effect in run.progress.effects:
        if isinstance(effect, CreateNote) and effect.path == path:
            text = f"{inert(effect.body)}\n"
        elif isinstance(effect, EditNote) and effect.path == path:
            text = edited(text or "", effect.old, effect.new)
    return text


def add_goals(run: Run, goals: list[Words]) -> str:
    """Add goals that the owner stated, each as a short title. To-dos are ranked against them."""
    if not goals:
        raise Refusal("Give at least one goal.")
    titles = dict.fromkeys(" ".join(goal.split()) for goal in goals)
    return run.stage(AddGoals(goals=tuple(titles)))


TOOLS = (
    Tool(read_note, is_harmless=True),
    Tool(add_goals, group="memory", is_harmless=True),
    Tool(create_note, group="notes", is_harmless=True),
    Tool(edit_note, group="notes", is_harmless=True),
)
