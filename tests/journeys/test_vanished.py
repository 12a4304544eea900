"""Work that an old copy of the vault, a stale save or an emptied note takes away."""

import re
import shutil

LIST, STATUS, TODAY = "To-do.md", "Assistant/Status.md", "Assistant/Today.md"
MEMORY, EVENTS = "Assistant/Memory.md", "Assistant/Calendars/personal"
WORK = (
    *("todo: renew passport by 31 March !high", "  - two photos", "todo: oil the gate"),
    *("event: Dentist on Friday at 9", "remind me Thursday 16:30 to collect the parcel"),
    *("remember: no flights under 800 km", "routine: every Friday 17:00: todo: water the plants"),
)


def question(owner):
    """Its id and its words, as they stand under "Needs you"."""
    needs_you = owner.read(STATUS).partition("## Needs you")[2].partition("\n## ")[0]
    found = re.search(r"Put back (.*)\. Write “approve (\w+)”", needs_you)
    return (found[2], found[1]) if found else None


def work_in(owner):
    notes = (
        file
        for folder in ("Calendars", "Routines")
        for file in owner.vault.rglob(f"{folder}/**/*.md")
    )
    return owner.read(LIST), owner.read(MEMORY), {file: file.read_text() for file in notes}


def test_an_older_copy_of_the_vault_is_mended_by_one_approval(owner, tmp_path):
    owner.jot("todo: buy lentils", "todo: call Tom")
    owner.run_here()
    shutil.copytree(owner.vault, tmp_path / "old")
    before = work_in(owner)
    owner.jot(*WORK)
    owner.run_here("2027-01-11T09:00")
    owner.edit(LIST, "oil the gate", "oil the garden gate")
    owner.run_here("2027-01-11T12:00")
    after, asked = work_in(owner), owner.asked()
    shutil.rmtree(owner.vault)
    shutil.copytree(tmp_path / "old", owner.vault)
    owner.run_here("2027-01-12T08:00")

    id, words = question(owner)
    assert words == (
        "the to-do “renew passport” (due Wed 31 Mar), the to-do “oil the garden gate”,"
        " the event “Dentist” (Fri 15 Jan 09:00),"
        " the reminder “collect the parcel” (Thu 14 Jan 16:30),"
        " the routine “Todo water the plants”, the memory “no flights under 800 km”"
    )
    assert any(f"approve {id}" in text for text in owner.status()["needs_you"])
    assert work_in(owner) == before
    assert owner.asked()[:-1] == asked  # The old inbox's lines did not run again.

    owner.jot(f"approve {id}")
    owner.run_here("2027-01-12T09:00")
    assert work_in(owner) == after
    assert len(owner.feed()) == 2
    assert "Needs you" not in owner.read(STATUS)

    owner.jot(f"undo {id}")
    owner.run_here("2027-01-12T10:00")
    assert work_in(owner) == before
    assert "Needs you" not in owner.read(STATUS)
