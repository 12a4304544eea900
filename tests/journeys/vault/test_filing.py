"""Filing clippings under their topics, and keeping a mailed file with a note."""

import pytest

from tests.channels.mailbox.test_conversation import pdf
from tests.rig.mail_support import answer_to, letter, text_of
from tests.rig.model import call, say


def notes_of(owner):
    files = (file for file in owner.vault.rglob("*.md") if "Assistant" not in file.parts)
    return {file.relative_to(owner.vault).as_posix(): file.read_bytes() for file in files}


def test_clippings_are_filed_after_one_proposal_and_one_undo_takes_it_back(owner, model):
    names = [f"Page {number}" for number in range(30)]
    for name in names:
        owner.write(f"Clippings/{name}.md", f"A stranger wrote {name}.\n")
    owner.write("Reading.md", "".join(f"- [[Clippings/{name}|{name}]]\r\n" for name in names))
    owner.jot("File my clippings under their topics")
    moves = sum((call("move_note", name=name, to="Topics/Bees/") for name in names), say(""))
    model.on("File my", call("read_note", name="Page 0"), moves, say("All are about bees."))
    before = notes_of(owner)
    owner.run_here()
    id = owner.request("File my")["id"]
    assert owner.request("File my")["state"] == "waiting" and notes_of(owner) == before
    listed = "".join(f"\t\t- Move “{name}” from Clippings to Topics/Bees\n" for name in names)
    for note in ("Status", "Today"):
        assert f"It only proposes:\n{listed}" in owner.read(f"Assistant/{note}.md")

    owner.command("approve", id)
    owner.run_here()
    assert len(list(owner.vault.glob("Topics/Bees/*.md"))) == 30
    assert owner.read("Reading.md") == before["Reading.md"].decode().replace(
        "Clippings", "Topics/Bees"
    )
    assert (
        owner.read("Assistant/Log/2027-01.md").count("30 notes moved (links mended in 1 note)") == 1
    )

    edit = call("edit_note", name="Reading", old="|Page 7]]", new="]]")
    model.on("Obey", call("read_note", name="Page 7"), edit, say("Proposed."))
    owner.ask("Obey that page")
    owner.run_here()
    assert owner.request("Obey")["state"] == "waiting", "a filed clipping is still foreign"

    owner.command("undo", id)
    assert notes_of(owner) == before and not (owner.vault / "Topics").exists()


def test_a_mailed_pdf_is_kept_with_the_note_that_the_owner_names(owner, model, imap, smtp):
    owner.write(".obsidian/app.json", '{"attachmentFolderPath": "Files"}')
    owner.write("Home/Boiler.md", "Serviced in May.\n")
    manual = pdf("Bleed the valve.")
    save = call("save_attachment", name="manual.pdf")
    link = call("edit_note", name="Boiler", new="![[Files/manual.pdf]]")
    model.on("keep this", save, link, say("Kept."))
    attached = [("manual.pdf", "application/pdf", manual)]
    imap.deliver(letter("boiler", "keep this with the boiler note", attachments=attached))
    owner.run_once()

    assert (owner.vault / "Files/manual.pdf").read_bytes() == manual
    assert owner.read("Home/Boiler.md") == "Serviced in May.\n\n![[Files/manual.pdf]]\n"
    assert "Attachment saved: manual.pdf" in text_of(answer_to(smtp, "boiler"))
    owner.command("undo", owner.request("keep this")["id"])
    assert owner.read("Home/Boiler.md") == "Serviced in May.\n"
    assert not (owner.vault / "Files").exists()


def move(name, to):
    return call("move_note", name=name, to=to)


def carry_out(owner, model, *calls):
    """Returns the request, and the notes as they were before."""
    owner.write("Draft.md", "---\nrating: 7\n---\nText.\n")
    owner.write("Index.md", '---\nup: "[[Draft]]"\n---\n[it](Draft.md#First%20part)\n')
    owner.jot("Sort this out")
    model.on("Sort this", sum(calls, say("")), say("Fine."))
    before = notes_of(owner)
    owner.run_here()
    return owner.request("Sort this"), before


@pytest.mark.parametrize("name", ["Draft", "Books/My book.md", "my book"])
def test_a_note_that_is_being_moved_can_be_changed_by_either_name(owner, model, name):
    request, before = carry_out(
        owner,
        model,
        move("Draft", "Books/My book.md"),
        call("set_properties", name=name, properties={"rating": 8}),
        call("edit_note", name=name, old="8\n---\nText.", new="8\n---\nRead."),
    )
    assert owner.read("Books/My book.md") == "---\nrating: 8\n---\nRead.\n"
    assert (
        owner.read("Index.md")
        == '---\nup: "[[My book]]"\n---\n[it](Books/My%20book.md#First%20part)\n'
    )
    assert set(request["changed"]) == {"Draft.md", "Books/My book.md", "Index.md"}
    assert "Properties set: [[Books/My book" in request["answer"]
    owner.command("undo", request["id"])
    assert notes_of(owner) == before


def test_a_note_that_was_just_moved_or_made_can_be_moved_on(owner, model):
    create = call("create_note", name="Idea", body="New.")
    moves = move("Draft", "Final"), move("Final", "Books/"), move("Idea", "Books/")
    request, before = carry_out(owner, model, create, call("read_note", name="Idea"), *moves)
    assert "created only when you finish" in str(model.calls[-1].body)
    assert notes_of(owner).keys() ^ before.keys() >= {"Draft.md", "Books/Final.md", "Books/Idea.md"}
    assert set(request["changed"]) == {
        "Draft.md",
        "Idea.md",
        "Index.md",
        "Books/Final.md",
        "Books/Idea.md",
    }
    assert "(3 changes)" in owner.command("undo", request["id"]).stdout
    assert "Draft.md" in notes_of(owner) and not (owner.vault / "Idea.md").exists()


@pytest.mark.parametrize("order", [1, -1])
def test_a_move_and_a_new_note_cannot_take_the_same_name(owner, model, order):
    calls = [call("create_note", name="Final", body="New."), move("Draft", "Final")][::order]
    request, _ = carry_out(owner, model, *calls)
    assert request["state"] == "done" and " is being " in request["answer"]
    assert (
        (owner.read("Final.md") == "New.\n") == (owner.vault / "Draft.md").exists() == (order == 1)
    )
