"""The owner changes the hours and travels, all from the phone."""

import re
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from assistant.base.home import Home
from assistant.features.errands.effects import Wait
from assistant.ledger import Ledger
from assistant.worker.main import work
from tests.journeys.glance.test_own_words import ends_in, say_to
from tests.rig.mail_support import forward, letter, reply, text_of
from tests.rig.model import call, say
from tests.rig.owner import eventually
from tests.rig.taps import links, tap

TIMES, STATUS, TODAY = (f"Assistant/{name}.md" for name in ("Times", "Status", "Today"))


def subjects(smtp):
    return [sent.message["Subject"] for sent in smtp.received]


def digests(smtp):
    return [each for each in subjects(smtp) if each.startswith("Digest, ")]


def notice(owner, kind, text, when):
    """`when` is by the clock in Berlin, as `--now` is."""
    with closing(Ledger(Home(owner.home).ledger)) as ledger:
        ledger.notices.add(text, kind, text, datetime.fromisoformat(f"2027-01-{when}+01:00"))
    owner.run_here(f"2027-01-{when}")


def starts(owner):
    return {e["SUMMARY"].capitalize(): f"{e.start.astimezone(UTC):%d %H:%M}" for e in owner.feed()}


def test_a_week_in_lisbon(owner, imap, smtp):
    owner.write("Assistant/Calendars/personal/Call.md", "---\nstart: 2027-01-13 15:00\n---\n")
    owner.jot("remind me Wednesday 12:00 to pay rent")
    owner.run_here("2027-01-11T08:00")
    before = owner.read("Assistant/Calendars/personal.ics")

    imap.deliver(letter("trip", "I'm in Lisbon until Sunday. Digest at 6:30."))
    owner.run_here("2027-01-11T09:00")
    answer = " ".join(text_of(smtp.received[-1].message).split())
    assert "In Lisbon, Portugal until Sun 17 Jan (Europe/Lisbon, 1 h behind home)" in answer
    assert "Digest at 06:30. Quiet 22:00–07:00." in answer
    assert "In Lisbon, Portugal until Sun 17 Jan" in owner.read(STATUS)
    assert owner.read("Assistant/Calendars/personal.ics") == before

    owner.jot("remind me tomorrow at 9 to buy stamps", "event: Dentist on 19 January at 9")
    notice(owner, "urgent", "In the evening", "11T22:30")
    notice(owner, "urgent", "At night", "11T23:00")
    assert ("In the evening" in subjects(smtp), "At night" in subjects(smtp)) == (True, False)
    assert starts(owner) == {
        "Call": "13 14:00",
        "Pay rent": "13 11:00",
        "Buy stamps": "12 09:00",
        "Dentist": "19 08:00",
    }
    owner.run_here("2027-01-12T07:29")
    assert not digests(smtp)
    owner.run_here("2027-01-12T07:30")
    assert digests(smtp) == ["Digest, Tue 12 Jan"]

    owner.run_here("2027-01-12T10:00")
    assert subjects(smtp)[-1] == "Reminder: buy stamps"
    owner.run_here("2027-01-13T12:00")
    assert "Reminder: pay rent" in subjects(smtp)
    assert re.search(r"14:00.*Call", owner.read(TODAY))

    owner.run_here("2027-01-18T00:59")
    assert "Lisbon, Portugal until Sun 17 Jan. Times" in owner.read(STATUS)
    notice(owner, "news", "Welcome home", "18T06:30")
    assert "Times are local" not in owner.read(STATUS)
    assert digests(smtp)[-1] == "Digest, Mon 18 Jan"


def test_one_digest_a_day_across_both_ends_of_journeys_east_and_west(owner, imap, smtp):
    owner.jot("I'm in Asia/Tokyo from tomorrow to tomorrow")
    owner.jot("I'm in America/Los_Angeles from Thursday to Thursday")
    owner.run_here("2027-01-11T08:00")
    for day in range(12, 16):
        for hour in ("10", "17"):
            notice(owner, "news", f"News {day}-{hour}", f"{day}T{hour}:00")
    assert [each.split()[2] for each in digests(smtp)] == [str(day) for day in range(12, 16)]
    told = " ".join(text_of(sent.message) for sent in smtp.received)
    assert all(told.count(f"News {d}-{h}") == 1 for d in range(12, 15) for h in ("10", "17"))


def test_an_errand_keeps_its_moment_through_a_journey(owner):
    def wait(name, until):
        ends_in(owner, Wait(until=datetime.fromisoformat(f"2027-01-{until}")), name)
        owner.run_here()

    wait("Before", "13T09:00")
    wait("Landed", "17T20:00")
    say_to(owner, "I'm in Asia/Tokyo until Sunday")
    wait("During", "14T09:00")
    wait("After", "19T09:00")
    [answer] = say_to(owner, "what are you waiting for?", now="2027-01-13T08:59")
    times = re.findall(r"(Before|During|After|Landed).* [Oo]n (\w+ \d+ Jan [\d:]{5})", answer)
    assert dict(times) == {
        "Before": "Wed 13 Jan 17:00",
        "During": "Thu 14 Jan 09:00",
        "Landed": "Sun 17 Jan 20:00",  # It is Monday in Tokyo then, so the stay is over.
        "After": "Tue 19 Jan 09:00",
    }
    untils = [each["awaits"]["until"][8:] for each in owner.requests() if each["awaits"]]
    assert untils == ["13T17:00", "17T20:00", "14T09:00", "19T09:00"]
    say_to(owner, "I'm back", now="2027-01-13T09:00")
    assert not owner.request("Before")["awaits"]
    assert "On Thu 14 Jan 01:00" in owner.read(STATUS)
    [note] = owner.vault.glob("Assistant/Log/Errands/During*")
    assert "until: 2027-01-14T01:00" in note.read_text()


def test_undo_and_a_later_edit_of_the_config(owner):
    owner.jot("quiet from 21:00", "Digest at 6:30")
    owner.run_here()
    assert "- Quiet 21:00–07:00\n- Digest at 06:30\n" in owner.read(TIMES)
    owner.configure(attention={"digest_at": "08:15"})
    owner.run_here()
    assert "Digest" not in owner.read(TIMES)
    owner.jot(f"undo {owner.request('quiet from')['id']}")
    owner.run_here()
    owner.jot("quiet until 8")
    owner.run_here()
    assert "Digest at 08:15. Quiet 22:00–08:00." in owner.read(STATUS)


def test_a_question_about_the_place_is_answered_without_a_model(owner):
    owner.jot("I'm in the USA until Sunday")
    owner.run_here()
    assert "Which time holds in “USA”?" in owner.read(STATUS)
    tap(owner, links(owner)["Chicago, United States"])
    owner.run_here()
    assert "(America/Chicago) until 2027-01-17" in owner.read(TIMES)
    assert owner.request("USA")["state"] == "done"
    owner.jot("I'm back", "set the daily budget to 50")
    owner.run_here()
    assert "Chicago" not in owner.read(TIMES)
    assert "change only on the machine" in owner.read(STATUS)


def test_a_tap_says_which_tuesday_ends_the_stay(owner):
    say_to(owner, "I'm in Lisbon until next Tuesday")
    tap(owner, links(owner)["Tue 19 Jan"])
    owner.run_here()
    assert "(Europe/Lisbon) until 2027-01-19" in owner.read(TIMES)
    assert "Needs you" not in owner.read(STATUS)


def test_a_running_daemon_changes_its_clock_at_once(owner):
    owner.configure(inbox={"settle_seconds": 0})
    with owner.daemon("--now", "2027-01-11T08:00"):
        owner.jot("I'm in Asia/Tokyo until Sunday", "remind me in 40 minutes to board")
        eventually(lambda: "Times are local" in owner.read(STATUS) and starts(owner))
        assert starts(owner)["Board"].startswith("11 07:4")
        owner.write(TIMES, "- In Oz until then\n")
        eventually(lambda: "is not understood" in owner.read(STATUS))
        assert "Times are local" not in owner.read(STATUS)


def test_a_reply_sets_the_hour_and_a_forward_does_not(owner, imap, smtp):
    imap.deliver(forward("fwd", "quiet from 18:00", "Digest at 3:00"))
    owner.run_here()
    assert "Send that line by itself" in " ".join(text_of(smtp.received[0].message).split())
    assert not (owner.vault / TIMES).exists()
    imap.deliver(reply("again", "quiet from 18:00", smtp.received[0].message))
    owner.run_here()
    assert "Quiet 18:00–07:00" in owner.read(TIMES)


@pytest.mark.parametrize("desk", ["openai"], indirect=True)
def test_a_time_with_an_offset_after_the_return_keeps_its_moment(desk):
    at = "2027-01-19T09:00+01:00"
    desk.model.default(
        call("add_event", title="Dentist", start=at), call("wait", until=at), say("")
    )
    id = desk.add("Add the dentist, and wait for it")
    work(replace(desk.job(id), stay=("Asia/Tokyo", date(2027, 1, 17))))
    event, wait = desk.ending(id).effects
    assert event.start == wait.until == datetime.fromisoformat("2027-01-19T09:00")
