import errno
import os
from pathlib import Path

import pytest

from assistant.base.errors import AssistantError, Unavailable
from assistant.vault import swap
from assistant.vault.conflicts import conflict_original
from assistant.vault.store import NoteChanged, UnreadableNote, Vault


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault").mkdir()
    return Vault(tmp_path / "vault")


@pytest.fixture(params=["hard links", "no hard links"])
def any_disk(request, monkeypatch):
    if request.param == "no hard links":
        monkeypatch.setattr(os, "link", failing(errno.EPERM))


def failing(number):
    def fail(*_):
        raise OSError(number, os.strerror(number))

    return fail


def names(vault):
    return sorted(path.name for path in vault.root.iterdir())


def just_before_the_rename(monkeypatch, action):
    rename = Path.replace

    def interrupted(source, target):
        monkeypatch.setattr(Path, "replace", rename)
        action()
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", interrupted)


def test_bytes_and_mode_survive(vault, any_disk):
    text = "\ufeffä\r\nb\rc"
    vault.write("A/B/Note.md", text, expected=None)
    vault.path("A/B/Note.md").chmod(0o640)
    vault.write("A/B/Note.md", text + "!", expected=vault.read("A/B/Note.md"))
    assert vault.path("A/B/Note.md").read_bytes() == (text + "!").encode()
    assert vault.path("A/B/Note.md").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("present", "expected"), [("x", None), ("x", "y"), (None, "y")])
def test_a_note_that_is_not_as_expected_stays(vault, any_disk, present, expected):
    if present:
        vault.write("Note.md", present, expected=None)
    with pytest.raises(NoteChanged):
        vault.write("Note.md", "ours", expected=expected)
    assert vault.read("Note.md") == present
    assert names(vault) == ["Note.md"] * bool(present)


def test_a_writer_who_slips_in_keeps_their_text(vault, any_disk, monkeypatch):
    vault.write("Note.md", "old", expected=None)
    just_before_the_rename(monkeypatch, lambda: vault.path("Note.md").write_text("theirs"))
    with pytest.raises(NoteChanged):
        vault.write("Note.md", "ours", expected="old")
    assert vault.read("Note.md") == "theirs"
    assert names(vault) == ["Note.md"]


def test_a_writer_who_has_only_truncated_can_finish(vault, monkeypatch):
    vault.write("Note.md", "old", expected=None)
    with vault.path("Note.md").open("r+") as theirs:
        just_before_the_rename(monkeypatch, theirs.truncate)
        with pytest.raises(NoteChanged):
            vault.write("Note.md", "ours", expected="old")
        theirs.write("theirs")
    assert vault.read("Note.md") == "theirs"


def versions(vault):
    """Of Note.md and its conflict copies. Nothing else may be left."""
    assert {conflict_original(name) or name for name in names(vault)} == {"Note.md"}
    return vault.read("Note.md"), [vault.read(name) for name in names(vault)[:-1]]


def test_of_two_edits_on_both_sides_of_the_swap_neither_is_lost(vault, any_disk, monkeypatch):
    vault.write("Note.md", "old", expected=None)
    just_before_the_rename(monkeypatch, lambda: vault.path("Note.md").write_text("first"))
    monkeypatch.setattr(swap, "_await_writers", lambda _: vault.path("Note.md").write_text("next"))
    with pytest.raises(NoteChanged):
        vault.write("Note.md", "ours", expected="old")
    assert versions(vault) == ("next", ["first"])


def test_an_edit_just_before_the_swap_is_taken_back_is_kept(vault, monkeypatch):
    def first():
        vault.path("Note.md").write_text("first")
        just_before_the_rename(monkeypatch, lambda: vault.path("Note.md").write_text("next"))

    vault.write("Note.md", "old", expected=None)
    just_before_the_rename(monkeypatch, first)
    with pytest.raises(NoteChanged):
        vault.write("Note.md", "ours", expected="old")
    assert versions(vault) == ("first", ["next"])


@pytest.mark.parametrize(("edit", "copies"), [("theirs", ["theirs"]), ("old", [])])
def test_an_edit_in_a_swap_that_is_killed_is_found_again(vault, monkeypatch, edit, copies):
    vault.write("Note.md", "old", expected=None)
    with monkeypatch.context() as crash, pytest.raises(Unavailable):
        just_before_the_rename(crash, lambda: vault.path("Note.md").write_text(edit))
        crash.setattr(swap, "tidy", lambda _: None)
        crash.setattr(swap, "sync_folder", failing(errno.EIO))
        vault.write("Note.md", "ours", expected="old")
    vault.recover("Note.md")
    assert versions(vault) == ("ours", copies)


def test_delete_spares_a_changed_note_and_can_be_repeated(vault, monkeypatch):
    vault.write("Note.md", "old", expected=None)
    just_before_the_rename(monkeypatch, lambda: vault.path("Note.md").write_text("theirs"))
    for _ in range(2):
        with pytest.raises(NoteChanged):
            vault.delete("Note.md", expected="old")
    for _ in range(2):
        vault.delete("Note.md", expected="theirs")
    assert names(vault) == []


def test_a_full_disk_is_named_and_leaves_nothing(vault, monkeypatch):
    vault.write("Note.md", "old", expected=None)
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(Unavailable, match=r"Note\.md: No space left"):
        vault.write("Note.md", "new", expected="old")
    assert (names(vault), vault.read("Note.md")) == (["Note.md"], "old")


def test_the_next_write_clears_what_a_crash_left(vault, monkeypatch):
    with monkeypatch.context() as crash:
        crash.setattr(Path, "unlink", lambda *_, **__: None)
        vault.write("Note.md", "old", expected=None)
    assert len(names(vault)) == 2
    vault.write("Note.md", "new", expected="old")
    assert names(vault) == ["Note.md"]


@pytest.mark.parametrize(
    "rel", ["../x.md", "a/../../x.md", "/x.md", ".obsidian/x", "out/x.md", "hidden/x", "a\0"]
)
def test_paths_stay_in_the_visible_vault(vault, tmp_path, rel):
    (vault.root / "out").symlink_to(tmp_path)
    (vault.root / "hidden").symlink_to(vault.root / ".obsidian")
    for _ in ("before the root is known", "after"):
        with pytest.raises(AssistantError, match="outside the vault"):
            vault.path(rel)
        assert vault.path("") == vault.root.resolve()


def test_paths_follow_a_root_that_is_moved_or_linked_elsewhere(tmp_path):
    link, old, new, moved = (tmp_path.resolve() / name for name in ("link", "old", "new", "moved"))
    vault = Vault(link)
    for folder in (old, new):
        folder.mkdir()
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
        assert [vault.path("a/./b.md"), vault.path("a//b.md")] == [folder / "a/b.md"] * 2
    new.symlink_to(new.rename(moved))
    assert vault.path("a.md") == moved / "a.md"


@pytest.mark.parametrize(
    ("data", "cause"), [(b"caf\xe9", "UTF-8"), (b"a\0", "NUL"), (b"x" * 11, "limit of 10")]
)
def test_unreadable_notes_are_named(vault, data, cause):
    vault.path("Note.md").write_bytes(data)
    with pytest.raises(UnreadableNote, match=rf"Note\.md .*{cause}"):
        vault.read("Note.md", limit=10)


def test_a_missing_vault_is_not_a_missing_note(vault):
    vault.root.rmdir()
    with pytest.raises(Unavailable, match="missing"):
        vault.read("Note.md")
    with pytest.raises(Unavailable, match="missing"):
        vault.write("A/Note.md", "x", expected=None)
    assert not vault.root.exists()


def test_listing_skips_hidden_foreign_and_other_files(vault, tmp_path):
    for rel in ["In/b.md", "In/Sub/a.md", "In/.trash/c.md", "In/d.png", "e.md", "../f.md"]:
        (vault.root / rel).parent.mkdir(parents=True, exist_ok=True)
        (vault.root / rel).touch()
    (vault.root / "In/f.md").symlink_to(tmp_path / "f.md")
    assert vault.notes("In") == ["In/Sub/a.md", "In/b.md"]
    assert vault.notes("Absent") == []


def test_a_long_note_is_read_anew_even_if_its_size_and_time_are_the_same(vault):
    file = vault.root / "List.md"
    for mark in " x ":
        text = f"- [{mark}] oil the gate 📅 2027-01-11\n" * 2000
        file.write_text(text)
        os.utime(file, (0, 0))
        assert vault.read("List.md") == text
