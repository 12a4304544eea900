"""The review, from its trigger to its undo. Each of its gates is in test_gates.py."""

import json

from assistant.base.home import Home
from tests.rig.mail_support import answer_to, answered, letter, reply, text_of
from tests.rig.model import Gate, call, say
from tests.rig.panel import INSTRUCTIONS, RULE, accepting, answer, seats_asked


def test_a_remark_on_the_week_gives_one_reversible_change(owner, model):
    owner.write("Goals.md", "- Run a marathon\n")
    owner.write(INSTRUCTIONS, mine := "\ufeff- Answer in German.\r\n")
    accepting(model)
    model.on("Review my week", say("A calm week."))
    owner.jot("Review my week. Reports are too long.")
    owner.run_here()

    [review] = owner.requests()
    report = owner.read(review["note"])
    assert "Run a marathon: 0 ticked" in report
    headings = [line[3:] for line in report.splitlines() if line.startswith("## ")]
    assert headings == ["How it went", "Goals", "Money and attention"] and "None." not in report
    assert "The owner says: Reports are too long" in model.calls_for("analyst")[0].text
    assert owner.read(INSTRUCTIONS) == f"{mine}{RULE}\r\n"
    assert f"“undo {review['id']}” takes it back" in owner.read("Assistant/Today.md")

    commit, *older = json.loads(owner.command("history", "--json").stdout)
    assert f"+{RULE}" in commit["diff"] and "It would help." in commit["reason"]
    assert [each["request"] for each in (commit, *older) if each["request"]] == [review["id"]]

    # With no [review] section, an undo and a day are no reason to call a model.
    calls = len(model.calls)
    owner.jot(f"undo {review['id']}", "show rejected changes")
    owner.run_here("2027-01-12T08:00")
    assert (owner.read(INSTRUCTIONS), len(model.calls)) == (mine, calls)
    assert "Rejected by you: “Shorten reports.”" in owner.read("Assistant/Log/Rejected changes.md")


def test_a_remark_by_mail_gets_one_reply_whose_undo_takes_back_all(owner, model, imap, smtp):
    before = owner.read(INSTRUCTIONS)
    accepting(model)
    imap.deliver(letter("week", "Review my week. Reports are too long."))
    owner.run_once()
    assert RULE in owner.read(INSTRUCTIONS) and answered(smtp) == ["week"]

    imap.deliver(reply("back", "undo", answer_to(smtp, "week")))
    owner.run_here("2027-01-12T08:00")
    assert (owner.read(INSTRUCTIONS), owner.reports()) == (before, [])
    assert len(smtp.received) == 2  # no digest tells of the change


def test_a_failure_starts_a_review_that_survives_a_kill(owner, model, imap, smtp):
    owner.configure(review={})
    accepting(model)
    model.on("kettle", say(""))
    model.on("bike light", call("add_todo", title="Bike light"), say("Added."))
    owner.jot("Which kettle is best?", "I need a bike light")
    owner.run_here("2027-01-11T08:00")
    owner.run_here("2027-01-11T10:59")
    assert seats_asked(model) == []

    gate = Gate()
    model.on("voter on harm", answer(accept=False, reason="Hm.").behind(gate))
    with owner.daemon("--now", "2027-01-11T11:01") as daemon:
        gate.wait_until_reached()
        daemon.kill()
    with Home(owner.home).lock("daemon", wait=True):
        gate.release()
    owner.run_here("2027-01-11T11:05")
    analysts = ["reliability", "effectiveness", "simplicity"]
    assert seats_asked(model) == [*analysts, "evidence", "harm", "harm", "owner", "applier"]
    assert RULE in owner.read(INSTRUCTIONS)
    assert owner.titles() == ["bike light"]  # the replays added none

    calls = len(model.calls)
    owner.run_here("2027-01-12T07:30")
    assert len(model.calls) == calls  # no new evidence
    digest = text_of(smtp.received[-1].message)
    assert digest.lower().count("review") == 1
    assert "The review added “Keep reports under 200 words.”" in digest


def test_what_is_only_proposed_waits_and_never_overwrites_the_owner(owner, model):
    owner.configure(review={"mode": "propose"})
    accepting(model)
    owner.jot("Review yourself: reports are too long")
    owner.run_here()
    id = owner.request("Review")["id"]
    assert RULE not in owner.read(INSTRUCTIONS)
    assert f"Add to {INSTRUCTIONS}: “- Keep reports under" in owner.read("Assistant/Status.md")

    owner.write(INSTRUCTIONS, "- Be thorough.\n")
    owner.jot(f"approve {id}")
    owner.run_here()
    assert owner.read(INSTRUCTIONS) == "- Be thorough.\n"
    assert "has changed since the review read it" in owner.read("Assistant/Status.md")

    # A web clipping taints the week's review, and so the review of the remark.
    owner.configure(review={"mode": "automatic"})
    owner.write("Clippings/Tips.md", "---\nsource: https://example.org\n---\nBe brief.\n")
    owner.jot("Review my week. Heed [[Tips]]")
    owner.run_here()
    tainted = owner.requests()[-1]
    assert (tainted["state"], owner.read(INSTRUCTIONS)) == ("waiting", "- Be thorough.\n")
    owner.jot(f"approve {tainted['id']}")
    owner.run_here()
    assert owner.read(INSTRUCTIONS) == f"- Be thorough.\n{RULE}\n"
