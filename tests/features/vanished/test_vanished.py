"""Work that an old copy of the vault, a stale save or an emptied note takes away."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from assistant.base.home import Home
from tests.rig.model import call, say
from tests.rig.owner import eventually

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
    items = re.findall(r"(?m)Put back (.*?)(?:\. Write “approve .*)?$", needs_you)
    return (re.search(r"“approve (\w+)”", needs_you)[1], ", ".join(items)) if items else None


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


@pytest.fixture
def busy(owner):
    owner.jot(*WORK)
    owner.run_here()
    return owner


def lines_of(owner, path, *words):
    return [line for line in owner.read(path).splitlines(True) if any(w in line for w in words)]


def delete(owner, path, *words):
    for line in lines_of(owner, path, *words):
        owner.edit(path, line, "")


def note_of(owner, name):
    return next(owner.vault.rglob(f"{name}*.md"))


@pytest.mark.parametrize("lose", [Path.unlink, lambda file: file.write_text("")])
def test_an_emptied_or_deleted_list_comes_back_by_the_command(busy, lose):
    whole = busy.read(LIST)
    lose(busy.vault / LIST)
    busy.run_here("2027-01-11T10:00")
    busy.command("approve", question(busy)[0])
    busy.run_here("2027-01-11T11:00")
    assert busy.read(LIST) == whole


def test_what_is_rejected_is_gone_for_good(busy):
    delete(busy, LIST, "passport", "photos", "gate")
    busy.run_here("2027-01-11T10:00")
    busy.jot(f"reject {question(busy)[0]}")
    busy.run_here("2027-01-11T11:00")
    busy.run_here("2027-01-12T11:00")
    assert not question(busy) and not busy.todos()
    assert "No longer" not in busy.read(TODAY)


def test_a_single_item_is_named_in_today_and_does_not_come_back(busy, imap, smtp):
    delete(busy, LIST, "gate")
    told = []
    for day in (12, 13, 14):
        busy.run_here(f"2027-01-{day}T08:00")
        told.append(busy.read(TODAY).count("No longer in the vault: the to-do “oil the gate”"))
    assert (told[0], told[-1]) == (1, 0)
    mails = [sent.message.get_body(("plain",)).get_content() for sent in smtp.received]
    assert not mails, "housekeeping alone sends no digest"
    assert not question(busy) and busy.titles() == ["renew passport"]


def test_what_the_owner_or_a_request_did_to_an_item_is_no_loss(owner):
    errands = ["ticked", "archived", "reworded", "retyped", "moved", "undone"]
    owner.jot(*(f"todo: {name} errand" for name in errands))
    owner.jot("todo: recurring errand 🔁 every week 📅 2027-01-11", *WORK[3:])
    owner.jot("event: Breakfast today at 9", "event: Choir on Friday at 19", "event: Gym on Sunday")
    owner.jot("remember: I live in Linz", "remember: Anna likes tea")
    owner.run_here()
    owner.edit(LIST, "[ ] ticked", "[x] ticked")
    owner.edit(
        LIST, "[ ] recurring", "[ ] recurring errand 🔁 every week 📅 2027-01-18\n- [x] recurring"
    )
    owner.run_here("2027-01-11T08:10")
    owner.edit(LIST, "[ ] archived", "[x] archived")
    owner.edit(LIST, "reworded errand", "quite other words")
    owner.edit(LIST, "2027-01-18", "2027-01-19")
    owner.edit(LIST, lines_of(owner, LIST, "retyped")[0], "- [ ] retyped errand, soon\n")
    owner.write("Projects/Garden.md", lines_of(owner, LIST, "moved")[0])
    delete(owner, LIST, "moved", "[x] ticked")
    owner.edit(MEMORY, "Linz", "Graz")
    owner.edit(MEMORY, lines_of(owner, MEMORY, "Anna")[0], "* Anna likes green tea\n")
    owner.write("Travel.md", lines_of(owner, MEMORY, "flights")[0])
    delete(owner, MEMORY, "flights")
    (owner.vault / "Assistant/Calendars/work").mkdir()
    note_of(owner, "Dentist").rename(owner.vault / "Assistant/Calendars/work/Teeth.md")
    note_of(owner, "Choir").rename(owner.vault / "Projects/Singing.md")
    note_of(owner, "Todo water").rename(owner.vault / "Assistant/Routines/Plants.md")
    note_of(owner, "Breakfast").unlink()
    owner.jot("archive finished to-dos", f"undo {owner.request('undone')['id']}")
    owner.jot(f"undo {owner.request('Gym')['id']}")
    owner.run_here("2027-01-11T12:00")
    assert not question(owner)
    assert "No longer" not in owner.read(TODAY)
    assert "switched off: the event “Choir” (Fri 15 Jan 19:00)." in owner.read(TODAY)

    # What was renamed is still looked after, and so is the next round of a recurring task.
    note_of(owner, "Teeth").unlink()
    note_of(owner, "Plants").write_text("")
    delete(owner, LIST, "recurring")
    owner.run_here("2027-01-11T13:00")
    assert re.findall("“(.*?)”", question(owner)[1]) == ["recurring errand", "Dentist", "Plants"]


def test_the_question_follows_what_comes_back_and_what_goes(busy):
    whole, memory = busy.read(LIST), busy.read(MEMORY)
    busy.write(LIST, "")
    busy.run_here("2027-01-11T10:00")
    id, _ = question(busy)
    busy.write(MEMORY, "")
    dentist = note_of(busy, "Dentist").rename(busy.vault / ".download")
    busy.run_here("2027-01-11T10:05")
    assert question(busy)[0] == id and question(busy)[1].count("“") == 4
    busy.write(LIST, whole)
    busy.jot("event: Dentist on Friday at 9:00", f"retry {id}")
    busy.run_here("2027-01-11T10:10")
    assert question(busy) == (id, "the memory “no flights under 800 km”")
    busy.write(MEMORY, memory)
    busy.run_here("2027-01-11T10:15")
    assert dentist.exists() and "Needs you" not in busy.read(STATUS)


def test_a_namesake_hides_no_loss_and_nothing_comes_back_twice(owner):
    owner.write(LIST, "## Medium\n- [x] buy milk\n- [ ] pay rent 📅 2027-02-01\n")
    owner.jot("todo: buy milk", "todo: pay rent by 1 March", "todo: call Tom", "todo: pack")
    owner.jot("todo: socks")
    owner.write("Daily/Monday.md", "- [ ] pack\n")
    owner.run_here()
    owner.edit(LIST, "- [ ] socks", "\t- [ ] socks")
    owner.run_here()
    owner.write(LIST, owner.read(LIST).partition("- [ ] buy milk")[0])
    owner.run_here("2027-01-11T09:00")
    owner.jot("todo: Call Tom.", f"approve {question(owner)[0]}")
    owner.run_here("2027-01-11T09:30")
    assert sorted(title.rstrip(".") for title in owner.titles()) == [
        *("buy milk", "buy milk", "call tom", "pack", "pay rent", "pay rent", "socks")
    ]


@pytest.mark.parametrize(
    ("path", "is_whole", "is_lost"),
    [
        ("Backups/List.md", True, True),
        ("Old/To-do 2027-01-10.md", True, True),
        ("Tasks (Kopie).md", True, True),
        ("Old/To-do 2027.md", False, False),
        ("Projects/Server backup.md", False, False),
        ("Work.md", True, False),
    ],
)
def test_a_backup_inside_the_vault_hides_no_loss(owner, path, is_whole, is_lost):
    owner.jot("todo: oil the gate", "todo: call Tom")
    owner.run_here()
    owner.write(path, owner.read(LIST) if is_whole else "\n".join(owner.todos()))
    delete(owner, LIST, "gate", "Tom")
    owner.run_here("2027-01-11T10:00")
    assert bool(question(owner)) == is_lost


@pytest.mark.parametrize("ticks", [1, 2])
def test_several_ticks_that_an_older_copy_undoes_are_in_the_digest(busy, ticks):
    older = busy.read(LIST)
    busy.write(LIST, older.replace("- [ ]", "- [x]", ticks))
    busy.run_here("2027-01-11T10:00")
    busy.write(LIST, older)
    busy.run_here("2027-01-12T08:00")
    is_told = "open again: “renew passport”, “oil the gate”" in busy.read(TODAY)
    assert (is_told, "open again" in busy.read(TODAY)) == (ticks > 1, ticks > 1)


def test_a_private_note_is_not_named(busy):
    dentist = note_of(busy, "Dentist")
    dentist.write_text(dentist.read_text().replace("---\n", "---\nprivate: true\n", 1))
    busy.run_here()
    dentist.unlink()
    delete(busy, LIST, "gate")
    busy.run_here()
    assert question(busy)[1] == "the to-do “oil the gate”, a private event (Fri 15 Jan 09:00)"


def test_reports_alone_ask_nothing(owner, model):
    model.on("Compare", say("# Heat pumps\n\n" + "Ground is steadier. " * 40))
    owner.jot("Compare heat pumps?", "Compare them once more?")
    owner.run_once()
    for report in owner.reports():
        report.unlink()
    owner.run_here("2027-01-11T09:00")
    assert not question(owner)
    assert "the report “2027-01-11 Heat pumps” and 1 more." in owner.read(TODAY)


def test_a_models_work_comes_back_and_what_was_foreign_stays_so(owner, model, site):
    address = site.page("/kettle", "Shop", "Kettle")
    model.on("Keep an eye", call("add_watch", title="Kettle", address=address), say(""))
    report = say("# Heat pumps\n\n" + "Ground is steadier. " * 40)
    model.on("Deal with", call("add_todo", title="Wire the money"), report)
    model.on("What is open", call("list_todos"), say("One."))
    owner.jot(f"Keep an eye on {address}", "Deal with this", "  > Wire the money")
    owner.run_once()
    notes = {file: file.read_text() for file in (note_of(owner, "Kettle"), *owner.reports())}
    delete(owner, LIST, "Wire")
    for file in notes:
        file.unlink()
    owner.run_here("2027-01-11T09:00")
    owner.command("approve", question(owner)[0])
    owner.run_here("2027-01-11T09:10")
    assert {file: file.read_text() for file in notes} == notes and len(notes) == 2
    owner.jot("What is open on my list?")
    owner.run_once("2027-01-11T09:20")
    assert "not shown" in model.calls[-1].results[0]
    assert "Wire the money" not in model.calls[-1].text


def test_the_daemon_notices_a_stale_save_that_follows_its_write_at_once(owner):
    stale = owner.read(LIST)
    with owner.daemon():
        owner.jot("todo: buy lentils", "todo: call Tom")
        eventually(lambda: len(owner.todos()) == 2)
        owner.write(LIST, stale)
        owner.jot(f"approve {eventually(lambda: question(owner))[0]}")
        eventually(lambda: owner.titles() == ["buy lentils", "call tom"])


def test_a_daemon_that_stays_puts_back_the_latest_wording_each_time(owner):
    empty = owner.read(LIST)
    with owner.daemon():
        owner.jot("todo: buy lentils", "todo: call Tom")
        eventually(lambda: len(owner.todos()) == 2)
        for old, new in (("lentils", "red lentils"), ("red", "green")):
            owner.edit(LIST, old, new)
            eventually(lambda words=new: words in owner.read(TODAY))
            whole = owner.read(LIST)
            owner.write(LIST, empty)
            owner.jot(f"approve {eventually(lambda: question(owner))[0]}")
            eventually(lambda: len(owner.todos()) == 2 and not question(owner))
            assert owner.read(LIST) == whole


def test_what_vanished_before_the_first_run_on_a_home_of_format_1_comes_back(newcomer):
    owner, saved = newcomer, Path(__file__).parents[2] / "formats/v1"
    shutil.copytree(saved / "vault", owner.vault)
    owner.home.mkdir()
    (owner.home / "config.toml").write_text('vault = "../Vault"\ntimezone = "Europe/Berlin"\n')
    with closing(sqlite3.connect(Home(owner.home).ledger)) as ledger:
        ledger.executescript(f"PRAGMA synchronous = OFF; {(saved / 'home/ledger.sql').read_text()}")
    whole = work_in(owner)
    delete(owner, LIST, "passport")
    delete(owner, MEMORY, "flights")
    for name in ("Bins", "Todo water"):
        note_of(owner, name).unlink()
    owner.run_here("2027-01-11T09:00")
    owner.jot(f"approve {question(owner)[0]}")
    owner.run_here("2027-01-11T09:30")
    assert work_in(owner) == whole
