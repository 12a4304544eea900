"""Reads and writes notes in a folder that a sync client and an editor also write to."""

import errno
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path, PurePosixPath

from assistant.base.errors import AssistantError, Unavailable
from assistant.vault import swap
from assistant.vault.properties import BrokenProperties, read_properties

MAX_NOTE_BYTES = 5_000_000  # The most that Obsidian Sync's standard plan carries.
_WORTH_KEEPING = range(10_000, 500_000)  # In bytes. Less is quick to decode, and more is too big.


class UnreadableNote(AssistantError):
    """The file is not a note that can be read. It is left untouched."""

    def __init__(self, rel: str, cause: str, *, fix: str) -> None:
        super().__init__(f"{rel} {cause}.", fix=fix)


class NoteChanged(Unavailable):
    """Someone else wrote first. Read the note again and redo the edit."""

    def __init__(self, rel: str) -> None:
        super().__init__(f"{rel} changed while it was being edited.")


def signature_from(status: os.stat_result) -> str:
    """What `Vault.signature` gives for a file in this state."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


class Vault:
    """Paths are relative to the root, with forward slashes. Write a note from one thread only."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._real_root = ""

    def require(self) -> None:
        """The root is never created: a missing one may be a disk that is not mounted yet."""
        with _explained("open", str(self.root)):
            if not self.root.is_dir():
                raise Unavailable(
                    f"The vault folder {self.root} is missing.",
                    fix="Mount or restore it, or correct `vault` in the settings.",
                )

    def require_content(self) -> None:
        """An empty folder may be a bare mount point, where what we write would vanish.

        A sync client's hidden marker and a new disk's lost+found are no content.
        """
        self.require()
        with _explained("list", "the vault"), os.scandir(self.root) as entries:
            if all(e.name.startswith(".") or e.name == "lost+found" for e in entries):
                raise Unavailable(
                    f"The vault folder {self.root} is empty.",
                    fix="Mount or restore it, or run `assistant init` to start afresh.",
                )

    def path(self, rel: str) -> Path:
        """Where `rel` really is. Refuses all that lies outside the vault or is hidden in it."""
        if "\0" not in rel and not rel.startswith("/") and not _is_hidden(rel):
            # With strings, because pathlib made this a third of the cost of a request.
            if self._has_no_link(rel):
                return Path(f"{self._real_root}/{rel}")
            root = self._real_root = os.path.realpath(self.root).rstrip("/")
            target = os.path.realpath(f"{root}/{rel}")
            if f"{target}/".startswith(f"{root}/") and not _is_hidden(target[len(root) :]):
                return Path(target)
        raise AssistantError(
            f"{rel!r} is outside the vault or hidden in it.",
            fix="Use a path inside the vault, such as Projects/Garden.md.",
        )

    def _has_no_link(self, rel: str) -> bool:
        """Whether the root still leads where it last did, and no link lies between it and `rel`."""
        place = self._real_root
        try:
            if not os.path.samestat(os.lstat(place), os.stat(self.root)):  # noqa: PTH116
                return False
        except OSError:
            return False
        for part in rel.split("/"):
            place = f"{place}/{part}"
            if os.path.islink(place):  # noqa: PTH114
                return False
        return True

    def read(self, rel: str, limit: int = MAX_NOTE_BYTES) -> str | None:
        """The note's text, or None if it is missing. `limit` is in bytes."""
        path = self.path(rel)
        with _explained("read", rel):
            try:
                _check_readable(rel, path.stat(), limit)
                data = path.read_bytes()
                return (_decode_kept if len(data) in _WORTH_KEEPING else _decode)(rel, data)
            except (FileNotFoundError, NotADirectoryError):
                self.require()
                return None

    def read_or_empty(self, rel: str, ignoring: type[AssistantError] = UnreadableNote) -> str:
        """The note's text, or "" if it is missing or reading it raises that error."""
        with suppress(ignoring):
            return self.read(rel) or ""
        return ""

    def signature(self, rel: str) -> str | None:
        """Differs once the file has changed. None if it is missing. For paths that we chose."""
        with _explained("look at", rel), suppress(FileNotFoundError, NotADirectoryError):
            status = os.stat(f"{self.root}/{rel}")  # noqa: PTH116 - thousands are scanned at once
            return signature_from(status)
        return None

    def saved_at(self, rel: str) -> datetime:
        """By the file's own stamp, of which `Clock.written_at` judges how far to believe it."""
        return datetime.fromtimestamp(self.path(rel).stat().st_mtime, UTC)

    def beside(self, rel: str) -> list[str]:
        """The files and folders in the same folder as `rel`."""
        folder = rel[: rel.rfind("/") + 1]
        with _explained("list", folder or "the vault"), suppress(FileNotFoundError):
            return sorted(folder + entry.name for entry in os.scandir(self.path(folder)))
        return []

    def write(self, rel: str, text: str, *, expected: str | None) -> None:
        """Writes durably, if the note still holds `expected`. None: it must not exist yet."""
        path = self._note_path(rel)
        data = _encode_note(rel, text)
        with _explained("write", rel):
            if expected is None:
                self._make_folders(path.parent)
                written = swap.create(path, data)
            else:
                written = swap.replace(path, data, expected.encode())
        if not written:
            raise NoteChanged(rel)

    def recover(self, rel: str) -> None:
        """Clears up after a write that was cut off. An edit made in it becomes a conflict copy."""
        with _explained("write", rel):
            swap.tidy(self.path(rel))

    def is_held(self, rel: str) -> bool:
        """Whether `read` gives a version that is not on the disk yet, as in a `VaultBatch`."""
        return False

    def once_written(self, then: Callable[[], None]) -> None:
        """Calls it when all that `write` was given is on the disk."""
        then()

    def delete(self, rel: str, *, expected: str) -> None:
        """Deletes the note if it still holds `expected`. One that is gone already is fine."""
        path = self._note_path(rel)
        with _explained("delete", rel), suppress(FileNotFoundError):
            if not swap.remove(path, expected.encode()):
                raise NoteChanged(rel)

    def move(self, old: str, new: str) -> bool:
        """False if `new` exists."""
        source, target = self._note_path(old), self._note_path(new)
        with _explained("move", old):
            self._make_folders(target.parent)
            return swap.move(source, target)

    def finish_move(self, old: str, new: str) -> None:
        """Ends a move that was cut off while the note had two names."""
        with _explained("move", old):
            swap.finish_move(self.path(old), self.path(new))

    def copy_in(self, file: Path, rel: str) -> bool:
        """False if `rel` exists."""
        path = self._note_path(rel)
        with _explained("write", rel):
            self._make_folders(path.parent)
            return swap.create(path, file)

    def discard(self, rel: str) -> None:
        """Deletes a file that is no note."""
        with _explained("delete", rel):
            self._note_path(rel).unlink(missing_ok=True)

    def notes(self, folder: str = "") -> list[str]:
        """Every note in the folder and below it, sorted."""
        return [rel for rel in self.files(folder) if rel.lower().endswith(".md")]

    def files(self, folder: str = "") -> list[str]:
        """Like `notes`, with attachments. Links to folders are not followed."""
        self.require()
        with _explained("list", folder or "the vault"):
            return sorted(self.walk(folder))

    def walk(self, folder: str) -> Iterator[str]:
        """Like `files`, in no order, and only as far as it is read."""
        prefix = "".join(f"{part}/" for part in PurePosixPath(folder).parts)
        try:
            with os.scandir(self.path(folder)) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(".")]
        except (FileNotFoundError, NotADirectoryError):
            return
        for entry in entries:
            rel = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                with suppress(PermissionError):  # Such as lost+found on a disk of its own.
                    yield from self.walk(rel)
            elif entry.is_file(follow_symlinks=False) or self._links_to_a_file(rel):
                yield rel

    def _links_to_a_file(self, rel: str) -> bool:
        try:
            return self.path(rel).is_file()
        except AssistantError:
            return False

    def _note_path(self, rel: str) -> Path:
        self.require()
        path = self.path(rel)
        if path.is_dir() and path == self.path(""):
            raise AssistantError(f"{rel!r} is the vault itself, not a note.")
        return path

    def _make_folders(self, folder: Path) -> None:
        """One level at a time, so that a root which has just vanished is not made anew."""
        parent = self.path("")
        for name in folder.relative_to(parent).parts:
            with suppress(FileExistsError):
                (parent / name).mkdir()
                swap.sync_folder(parent)
            parent /= name


class VaultBatch(Vault):
    """Makes many changes to the same notes for the price of one write each.

    What is written stays in memory until `flush`. Reads see it, but listings do not.
    """

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._on_disk: dict[str, str | None] = {}
        self._held: dict[str, str] = {}
        self._waiting: list[Callable[[], None]] = []

    def read(self, rel: str, limit: int = MAX_NOTE_BYTES) -> str | None:
        if rel not in self._on_disk:
            self._on_disk[rel] = super().read(rel, limit)
        return self._held.get(rel, self._on_disk[rel])

    def signature(self, rel: str) -> str | None:
        return "unwritten" if rel in self._held else super().signature(rel)

    def saved_at(self, rel: str) -> datetime:
        return datetime.now(UTC) if rel in self._held else super().saved_at(rel)

    def write(self, rel: str, text: str, *, expected: str | None) -> None:
        _encode_note(rel, text)  # Refuses bad text now, so that the write at fault fails.
        if self.read(rel) != expected:
            raise NoteChanged(rel)
        self._held[rel] = text

    def is_held(self, rel: str) -> bool:
        return rel in self._held

    def once_written(self, then: Callable[[], None]) -> None:
        self._waiting.append(then)

    def flush(self) -> list[Callable[[], None]]:
        """Writes each note that is still as it was read, and returns what waited for that."""
        for rel, text in self._held.items():
            super().write(rel, text, expected=self._on_disk[rel])
        waiting, self._waiting, self._on_disk, self._held = self._waiting, [], {}, {}
        return waiting


def file_digest(file: Path) -> str:
    with _explained("read", file.name), file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def check_properties(rel: str, text: str | None) -> None:
    """A note whose properties are broken is the owner's to mend before it is edited."""
    try:
        if text and text.startswith(("---", "\ufeff---")):
            read_properties(text)
    except BrokenProperties as error:
        raise UnreadableNote(rel, "has broken properties", fix=str(error)) from None


def _is_hidden(rel: str) -> bool:
    return any(part.startswith(".") and part != "." for part in rel.split("/"))


@contextmanager
def _explained(verb: str, what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Could not {verb} {what}: {error.strerror}."
        if error.errno == errno.ENAMETOOLONG:
            raise AssistantError(cause, fix="Use a shorter name.") from error
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Unavailable(cause, fix="Free some space on the disk.") from error
        raise Unavailable(cause, fix="Check the path, its permissions and the disk.") from error


def _check_readable(rel: str, status: os.stat_result, limit: int) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableNote(rel, "is not a file", fix="Rename it or name another note.")
    if status.st_size > limit:
        cause = f"has {status.st_size:,} bytes, over the limit of {limit:,}"
        raise UnreadableNote(rel, cause, fix="Shorten or split it.")


def _decode(rel: str, data: bytes) -> str:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        raise UnreadableNote(rel, "is not UTF-8 text", fix="Save it as UTF-8.") from None
    if "\0" in text:
        raise UnreadableNote(rel, "is not text: it holds NUL bytes", fix="Save it as UTF-8.")
    return text


# One request reads the to-do list dozens of times. The key is the content, so it is never stale.
_decode_kept = lru_cache(maxsize=1)(_decode)


def _encode_note(rel: str, text: str) -> bytes:
    """Refuses what `read` could not give back."""
    if "\0" not in text:
        with suppress(UnicodeEncodeError):
            return text.encode()
    raise AssistantError(f"The text for {rel} holds characters that a note cannot store.")
