"""Copies of the inbox under the names that cloud drives give them, and git's conflicts."""

from contextlib import closing

import pytest

from assistant.config.home import Home
from assistant.config.settings import Paths
from assistant.domain.errors import AssistantError
from assistant.ledger import Ledger
from assistant.vault.places import require_owners_note
from assistant.vault.store import Vault
from tests.rig.owner import Owner

STATUS = "Assistant/Status.md"
TUESDAY = "2027-01-12T08:00"


def test_the_new_lines_of_a_cloud_drives_copy_are_taken_once(owner):
    owner.jot("buy lentils")
    owner.run_here()
    named = [
        " 2",
        " (1)",
        "(2)",
        "-HOST",
        "-DESKTOP-4F2K1QA",
        "-Anna’s MacBook Air-2",
        " [Conflict]",
    ]
    for number, suffix in enumerate(named):
        owner.write(f"Inbox{suffix}.md", f"errand {'x' * 9 * number}\n")
    owner.write("Inbox-gandalf.md", f"{owner.read('Inbox.md')}fix the gate\n")
    owner.run_here()
    owner.jot("fix the gate")
    owner.run_here(TUESDAY)
    assert len(owner.asked()) == len(owner.todos()) == len(named) + 2
    assert "conflict copy Inbox 2.md. Its lines are merged" in owner.read(STATUS)


def test_a_note_that_is_only_named_like_a_copy_is_never_run(owner):
    owner.jot("buy lentils")
    names = ["Inbox-ideas", "Inbox zero", "Inbox 2026", "Inbox 1", "Chapter 2", "Old/Inbox 2"]
    for name in ["Chapter", *names]:
        owner.write(f"{name}.md", "todo: never this\n")
    owner.run_here()
    assert owner.asked() == ["buy lentils"]
    assert "All well." in owner.read(STATUS)

    owner.write("Inbox-ideas.md", f"{owner.read('Inbox.md')}todo: nor this\n")
    owner.run_here()
    assert owner.asked() == ["buy lentils"]


@pytest.mark.parametrize("before", ["init", "the upgrade"])
def test_a_lookalike_from_before_is_named_and_a_later_one_of_its_name_is_taken(tmp_path, before):
    owner = Owner(tmp_path)
    owner.write("Inbox 2.md", "todo: years old\n")
    owner.init()
    if before == "the upgrade":
        with closing(Ledger(Home(owner.home).ledger)) as ledger:
            ledger.marks.set("lookalikes", None)
    owner.run_here()
    assert owner.asked() == []
    assert "## Needs you\n\n- Inbox 2.md may be an old copy" in owner.read(STATUS)

    (owner.vault / "Inbox 2.md").unlink()
    owner.run_here()
    assert "All well." in owner.read(STATUS)
    owner.write("Inbox 2.md", "todo: new\n")
    owner.run_here()
    assert owner.asked() == ["todo: new"]


def test_no_model_writes_what_would_be_taken_for_a_copy(tmp_path):
    (tmp_path / "Inbox-ideas.md").write_text("Mine\n")
    for path in ("Inbox 2.md", "Inbox-new.md", "To-do (1).md"):
        with pytest.raises(AssistantError, match="pass for a copy"):
            require_owners_note(Vault(tmp_path), Paths(), path)
    for path in ("Inbox-ideas.md", "Chapter 2.md"):
        require_owners_note(Vault(tmp_path), Paths(), path)
