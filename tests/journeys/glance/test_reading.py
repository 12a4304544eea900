"""One look tells the owner what needs them, the day, and how each result came out."""

import re

from assistant.channels.plain_text import as_text
from assistant.core.results import AskOwner
from assistant.features.memory import Remember
from assistant.features.notes.filing import Move, MoveNotes
from tests.journeys.glance.test_own_words import ends_in
from tests.journeys.glance.test_taps import run_ends_in
from tests.rig.mail_support import html_of, text_of
from tests.rig.model import call, say

STATUS, TODAY = "Assistant/Status.md", "Assistant/Today.md"
REPORT = "# Tilers\n\nTake Kaya, who asks €1,980.\n\n- Kaya: €1,980\n- Rossi: €2,100\n- Meyer: away"
LIST = "Still to pack:\n- Charger\n- Hat"


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_needs_then_the_day_then_verdicts_and_silence_the_day_after(owner, model, imap, smtp):
    owner.write("Kaya.md", "We ask €1,980.\n")
    model.on("tiler", call("read_note", name="Kaya"), say(REPORT))
    model.on("pack", say(LIST))
    model.on("lunch", call("ask_owner", question="Which day?", choices=["Thursday", "Friday"]))
    owner.jot("Which tiler?", "What is left to pack?", "Plan lunch with Ida")
    owner.jot("event: Dentist tomorrow at 9:30")
    owner.run_here("2027-01-11T18:00")
    owner.run_here("2027-01-12T07:30")

    [digest] = (sent.message for sent in smtp.received)
    for text in (owner.read(STATUS), owner.read(TODAY), text_of(digest)):
        assert re.findall("^## (.*)", text, re.MULTILINE)[0] == "Needs you"
        assert in_order(
            text, "Which day?", "mailto:" if "mailto:" in text else "[Friday](", "09:30 "
        )
        assert in_order(text, "09:30 ", "\t- Take Kaya, who asks €1,980. ", "1 figure is in no")
        assert "\n\t- Still to pack:\n\t\t- Charger\n\t\t- Hat\n" in text and "Meyer" not in text
    assert re.search(r"pack:\s*<ul[^>]*>\s*<li>Charger</li>", html_of(digest))
    assert in_order(html_of(digest), "Which day?", ">Friday</a>", "Dentist")
    status = owner.status()
    assert status["requests"][0]["answer"].count("1 figure is in no source") == 1
    [needed] = status["needs_you"]
    assert "Which day?" in needed and "obsidian:" not in needed

    owner.run_here("2027-01-13T07:30")
    assert len(smtp.received) == 1


def test_the_verdict_of_a_report_that_became_private_reaches_no_model(owner, model):
    owner.configure(recall={"private_folders": ["Private"]})
    owner.write("Private/Diary.md", "Dear diary\n")
    model.on("clinic", say("# Clinics\n\nThese three:\n- Lindenhof\n- Nord\n- West"))
    owner.jot("Find a clinic")
    owner.run_here()
    stale = owner.read(STATUS)
    assert "\t\t- Lindenhof" in stale
    [report] = owner.reports()
    report.rename(owner.vault / "Private" / report.name)
    owner.write("Assistant/Log/2026-12.md", stale)
    model.on("December", call("read_note", name="Assistant/Log/2026-12"), say("Little."))
    owner.jot("What happened in December?")
    owner.run_here("2027-01-11T09:00")

    [seen] = model.calls[-1].results
    assert "Find a clinic" in seen and "Lindenhof" not in seen and "These three" not in seen
    assert "Lindenhof" not in owner.read(STATUS) + owner.read(TODAY)


def test_older_receipts_are_folded_away_and_none_is_lost(owner):
    owner.jot(*(f"todo: chore {number}" for number in range(7)))
    owner.run_here()
    shown, _, folded = owner.read(STATUS).partition("> [!note]- More\n")
    assert (shown.count("To-do added"), folded.count("> \t- To-do added")) == (4, 3)


def test_housekeeping_sends_no_digest_and_goes_with_the_next_one(owner, imap, smtp):
    owner.jot("todo: oil the gate", "todo: buy milk", "event: Dentist on 20 January at 9:30")
    owner.run_here()
    [gone] = (line for line in owner.todos() if "gate" in line)
    owner.edit("To-do.md", f"{gone}\n", "")
    for now in ("11T10:00", "12T08:00", "13T08:00"):
        owner.run_here(f"2027-01-{now}")
        assert not smtp.received
    owner.run_here("2027-01-20T08:00")
    [digest] = (text_of(sent.message) for sent in smtp.received)
    assert re.search("No longer in the vault: the to-do “oil the gate”. · .* Jan", digest)


def test_a_routine_that_finds_nothing_new_sends_no_digest(owner, model, imap, smtp):
    note = "---\nschedule: every day 7:00\n---\nLook for concerts\n"
    owner.write("Assistant/Routines/Concerts.md", note)
    model.default(call("add_event", title="Quartet", start="2027-02-12T20:00"), say(""))
    for now in ("11T08:00", "12T07:30", "13T07:30"):
        owner.run_here(f"2027-01-{now}")
    assert ["Quartet" in text_of(sent.message) for sent in smtp.received] == [True]
    assert "Already there" in owner.read(TODAY)


def test_a_short_answer_stands_ahead_of_the_link_to_its_evidence(owner, model):
    owner.write("Kaya.md", "We ask €1,980.\n")
    model.default(call("read_note", name="Kaya"), say("Kaya asks €1,980.\nThat is firm."))
    owner.jot("What does Kaya ask?")
    owner.run_here()
    entry = r"\n- What does Kaya ask\? `\w+`.*\n\t- Kaya asks €1,980\. .*Evidence]]\n\t\t- That is"
    assert re.search(entry, owner.read(STATUS))


def test_the_link_to_a_report_without_a_title_does_not_repeat_the_request(owner, model):
    model.default(say("Two things are open.\n\nThey are:\n- the tiles\n- the plumber"))
    owner.jot("What is left to do in the bathroom before the painters come next month?")
    owner.run_here()
    assert re.search(r"Two things are open\. \[\[.*\|Report\]\]\n", owner.read(STATUS))


def test_an_embed_is_only_named_outside_the_vault():
    assert as_text("Saved! See ![[Files/manual.pdf]].") == "Saved! See manual.pdf."


def test_several_proposed_changes_are_a_list_and_choices_are_said_once(owner, imap, smtp):
    owner.run_here("2027-01-10T08:00")
    moves = {"In/Tax_26": "Home/Tax_26", "In/Lease": "In/Flat", "Boiler": "Home/Gas", "In/A": "A"}
    filing = MoveNotes(moves=tuple(Move(path=f"{a}.md", to=f"{b}.md") for a, b in moves.items()))
    asking = AskOwner(question="Which table?", choices=("Window", "Bar"))
    mailed = [
        run_ends_in(owner, *effects, channel="mail", reply_to={"subject": "Hi"})
        for effects in ((filing, Remember(text="Likes tea")), (asking,))
    ]
    first = run_ends_in(owner, filing, Remember(text="Likes tea"))
    second = run_ends_in(owner, Remember(text="Likes *milk*"), Remember(text="Likes _oats_"))
    ends_in(owner, asking, "Book a table")
    ends_in(owner, AskOwner(question="To whom?", choices=("Ida", "a@example.org")), "Write")
    owner.run_here("2027-01-12T08:00")

    proposal, question, digest = (sent.message for sent in smtp.received)
    changes = [
        "Move “Tax_26” from In to Home",
        "Rename “Lease” in In to “Flat”",
        "Move “Boiler” to Home as “Gas”",
        "Move “A” from In to the top folder",
        "Mend the links to these 4 notes",
        "Remember: Likes tea",
    ]
    for mail, indent in ((proposal, ""), (digest, "\t\t")):
        assert "".join(f"\n{indent}- {change}" for change in changes) in text_of(mail)
        items = re.findall("<li>(?:<span[^>]*>)?([^<]*)", html_of(mail))
        assert "|".join(changes) in "|".join(items)
    assert re.search(r"pre-wrap\"><code[^>]*>.*\*milk\*\s+.*_oats_", html_of(digest))
    names = re.findall("<p>([^<]*)</p><p><a", html_of(digest))
    assert sorted(names) == sorted(
        ["Book a table", "Write", *(f"See to it ({id})" for id in (*mailed, first, second))]
    )
    assert text_of(question).startswith("Question: Which table?\n\nWindow: mailto:")
    for text in (text_of(digest), owner.read(STATUS)):
        assert "Which table? Answer" in text and "To whom? Choices: Ida / a@example.org" in text
