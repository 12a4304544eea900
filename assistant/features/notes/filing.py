"""Moving notes, and saving the files that came with a request."""

import time
from collections.abc import Container
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path, PurePosixPath

from assistant.base.errors import AssistantError, Unavailable, Unfinished
from assistant.base.settings import Paths
from assistant.base.text import show_count
from assistant.base.values import Value
from assistant.core import files
from assistant.core.context import Context
from assistant.core.feature import NoteSection
from assistant.core.handler import Handler, Writer
from assistant.domain.effect import Effect
from assistant.domain.message import Receipt
from assistant.features.notes.effects import require_owners_note, require_owners_place
from assistant.features.sync import size_warning, type_warning
from assistant.ledger.origins import FOREIGN_SAMPLES, FORGOTTEN, edit_item
from assistant.ledger.state import StateMap, StateVar
from assistant.vault.likeness import sample_of
from assistant.vault.links import wikilink
from assistant.vault.names import folded, real_path, spelled_as_in
from assistant.vault.privacy import is_private
from assistant.vault.store import Vault, file_digest

_TURN_SECONDS = 1.0
_WATCHED = timedelta(days=7)
_LISTED = 5


class Move(Value):
    path: str
    to: str
    is_foreign: bool = False
    """It may be so only by its folder or its name, which it is about to lose."""

    @property
    def in_words(self) -> str:
        """Says the name and the folder once each, unless they change."""
        (source, _, old), (target, _, new) = (
            path.removesuffix(".md").rpartition("/") for path in (self.path, self.to)
        )
        if source == target:
            return f"Rename “{old}”{f' in {source}' * bool(source)} to “{new}”"
        move = f"Move “{old}”{f' from {source}' * bool(source)} to {target or 'the top folder'}"
        return move if old == new else f"{move} as “{new}”"


class MoveNotes(Effect):
    """All the moves of a run, so that the vault is read once and each note is mended once."""

    verbatim = ("moves",)

    kind: str = "move_notes"
    moves: tuple[Move, ...]


@dataclass
class _Mending:
    problems: list[str] = field(default_factory=list)
    after: str | None = ""
    """The last note whose links were looked at. None: all were."""


_MENDING = StateMap[_Mending | None]("notes:mending", None)
"""By effect, from when its notes have moved."""
_RECENT = StateVar[dict[str, tuple[str, datetime]]]("notes:moved", {})
"""By its old path, where each note went and when."""


class MoveNotesHandler(Handler[MoveNotes]):
    def apply(self, writer: Writer) -> Receipt:
        state = self.ledger.state
        mending = state.get(_MENDING[writer.key]) or _Mending(self._move_all(writer))
        state.set(_MENDING[writer.key], mending)
        mender, moved = replace(writer, key=f"{writer.key} links"), self._moved(writer)
        if moved and mending.after is not None:
            mending.after, unreadable = files.mend_links(mender, moved, mending.after)
            mending.problems += map(self._unmended, unreadable)
            state.set(_MENDING[writer.key], mending)
            if mending.after is not None:
                raise Unfinished("The links to the moved notes are being mended.")
        self._follow_in_receipts(moved)
        recent = {old: at for old, at in state.get(_RECENT).items() if self.now - at[1] < _WATCHED}
        state.set(_RECENT, recent | {old: (new, self.now) for old, new in moved.items()})
        mended = sum(write.key == mender.key for write in self.ledger.journal.of(self.record.id))
        said = _in_words(moved, mended) if moved else ""
        if mending.problems:
            raise AssistantError(f"{_some(mending.problems, ' ')} {said}".strip())
        return Receipt(text=said, note=next(iter(moved.values())))

    def describe(self) -> str:
        return "; ".join(self.itemised())

    def itemised(self) -> list[str]:
        moves = [move.in_words for move in self.effect.moves]
        if len(moves) == 1:
            return [f"{moves[0]}, and mend the links to it"]
        return [*moves, f"Mend the links to these {len(moves)} notes"]

    def _follow_in_receipts(self, moved: dict[str, str]) -> None:
        """The request's other changes came first, and a link to an old path would lead nowhere."""
        with self.ledger.transaction():
            for row in self.ledger.effects.of(self.record.id):
                if row.receipt and (old := row.receipt.note) and (new := moved.get(old)):
                    text = row.receipt.text.replace(wikilink(old), wikilink(new))
                    receipt = replace(row.receipt, text=text, note=new)
                    self.ledger.effects.settle(row, row.state, receipt)

    def _moved(self, writer: Writer) -> dict[str, str]:
        return {
            write.placed.source: write.path
            for write in self.ledger.journal.of(self.record.id)
            if write.key == writer.key and write.placed and files.has_arrived(self.context, write)
        }

    def _move_all(self, writer: Writer) -> list[str]:
        """Returns why some notes stay where they are."""
        moved, problems = self._moved(writer), []
        until = time.monotonic() + _TURN_SECONDS
        for move in (move for move in self.effect.moves if move.path not in moved):
            try:
                self._move(writer, move)
            except Unavailable:
                raise
            except AssistantError as error:
                problems.append(f"{move.path} was not moved: {error}")
                continue
            if time.monotonic() > until:
                raise Unfinished("The notes are being moved.")
        return problems

    def _move(self, writer: Writer, move: Move) -> None:
        if not self.context.vault.signature(move.path):
            raise AssistantError("The note is gone.")
        to = checked_move(self.context.vault, self.paths, move.path, move.to)
        if is_private(self.context, move.path):
            raise AssistantError("It has become private.")
        if move.is_foreign:
            self.ledger.origins.record(FORGOTTEN, edit_item(to))
        if not files.move(writer, move.path, to):
            raise AssistantError(f"{to} exists already.")

    def _unmended(self, path: str) -> str:
        name = "A private note" if is_private(self.context, path) else path
        return f"{name} is too large or not UTF-8, so any links in it were not mended."


def checked_move(vault: Vault, paths: Paths, old: str, new: str) -> str:
    """Returns `new` with its folders spelled as they exist, or raises why it cannot be done."""
    for path in (old, new):
        require_owners_note(vault, paths, path)
    folder, _, name = new.rpartition("/")
    new = f"{spelled_as_in(vault, folder)}/{name}" if folder else name
    if any(real_path(vault, path) != path for path in (old, new)):
        raise AssistantError("Nothing is moved through a symbolic link.")
    _require_folders(vault, new)
    if new == old:
        raise AssistantError("The note is there already.")
    if any(folded(other) == folded(new) and other != old for other in vault.beside(new)):
        raise AssistantError(f"{new} exists already, and nothing is overwritten.")
    return new


def _require_folders(vault: Vault, path: str) -> None:
    if any(folder.is_file() for folder in vault.path(path).parents):
        raise AssistantError(f"A file has the name of a folder in {path}.")


def _in_words(moved: dict[str, str], mended: int) -> str:
    links = f" (links mended in {show_count(mended, 'note')})" if mended else ""
    moves = [
        f"{old.removesuffix('.md')} to {new.removesuffix('.md')}" for old, new in moved.items()
    ]
    return f"{show_count(len(moves), 'note')} moved{links}: {_some(moves, ', ')}"


def _some(parts: list[str], between: str) -> str:
    rest = len(parts) - _LISTED
    return between.join(parts[:_LISTED]) + (f" (and {rest} more)" if rest > 0 else "")


def _came_back(context: Context, now: datetime) -> list[str]:
    exists = context.vault.signature
    return [
        f"- {wikilink(old)} was moved to {wikilink(new)}, and is at its old place again. Sync may"
        " have brought it back. Both stay: compare them, and delete one."
        for old, (new, at) in context.ledger.state.get(_RECENT).items()
        if now - at < _WATCHED and exists(old) not in (None, exists(new)) and exists(new)
    ]


CAME_BACK = NoteSection("Needs you", _came_back)


class SaveAttachment(Effect):
    verbatim = ("file", "path")

    kind: str = "save_attachment"
    file: str
    """Its name in the home's folder of attachments."""
    path: str


class SaveAttachmentHandler(Handler[SaveAttachment]):
    def apply(self, writer: Writer) -> Receipt:
        context, path = self.context, self.effect.path
        write = self.ledger.journal.find(writer.key, path)
        is_new = bool(write and files.has_arrived(context, write)) or self._save(writer)
        said = f"Attachment {'saved' if is_new else 'was there already'}: {wikilink(path)}"
        warnings = size_warning(context, context.vault.path(path)), type_warning(path)
        return Receipt(text=said, details=tuple(filter(None, warnings)), note=path)

    def describe(self) -> str:
        return f"Save an attachment as {self.effect.path}"

    def is_safe_if_tainted(self) -> bool:
        return True

    def _save(self, writer: Writer) -> bool:
        vault, path = self.context.vault, self.effect.path
        file = self.context.home.attachments / self.effect.file
        if not file.is_file():
            raise AssistantError(f"The file for {path} is no longer kept.", fix="Send it again.")
        if (free := place_for(vault, self.paths, file, path)) != path:
            # Another file has taken the name, and the links that are still to be written follow.
            self.ledger.effects.replace_path(self.record.id, path, free)
        elif vault.signature(path):
            return False
        else:
            if path.lower().endswith(".md"):
                self._mark_foreign(file.read_text("utf-8"))
            if files.save(writer, file, path):
                return True
        raise Unfinished(f"{path} has appeared meanwhile, so the attachment gets another name.")

    def _mark_foreign(self, text: str) -> None:
        """The sample tells it when the owner has renamed it."""
        path, state = self.effect.path, self.ledger.state
        self.ledger.origins.record(FORGOTTEN, edit_item(path))
        state.set(FOREIGN_SAMPLES, state.get(FOREIGN_SAMPLES) | {path: sample_of(text)})


def place_for(vault: Vault, paths: Paths, file: Path, path: str, taken: Container[str] = ()) -> str:
    """The first of "Name", "Name 1" and so on that is free or holds the same bytes."""
    wanted = PurePosixPath(spelled_as_in(vault, path))
    require_owners_place(vault, paths, str(wanted))
    _require_folders(vault, str(wanted))
    present, content = {folded(p): p for p in vault.beside(str(wanted))}, file_digest(file)

    def fits(name: str) -> bool:
        if other := present.get(folded(name)):
            return vault.path(other).is_file() and file_digest(vault.path(other)) == content
        return folded(name) not in taken

    names = (wanted.with_stem(f"{wanted.stem} {n}") if n else wanted for n in count())
    found = next(filter(fits, map(str, names)))
    if found.lower().endswith(".md"):
        require_owners_note(vault, paths, found)
    return present.get(folded(found), found)
