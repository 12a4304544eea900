"""The inbox of an older copy of the vault, which often holds just the line that was last then."""

import shutil

import pytest

LINE = "remind me tomorrow at 9 to stir the soup"


@pytest.mark.parametrize(("is_restored", "runs"), [(True, 1), (False, 2)])
def test_its_last_line_runs_again_only_if_the_owner_typed_it(owner, tmp_path, is_restored, runs):
    owner.jot(LINE)
    owner.run_here()
    shutil.copytree(owner.vault, tmp_path / "old")
    owner.jot("todo: oil the gate")
    for time in ("09:00", "12:00"):
        owner.run_here(f"2027-01-11T{time}")
    assert LINE not in owner.read("Inbox.md")
    if is_restored:
        shutil.copytree(tmp_path / "old", owner.vault, dirs_exist_ok=True)
    else:
        owner.edit("Inbox.md", "todo: oil the gate", LINE)
    owner.run_here("2027-01-20T08:00")
    assert owner.asked().count(LINE) == runs
