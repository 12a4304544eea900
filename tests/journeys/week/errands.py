"""What the assistant keeps an eye on, and what it does on a schedule or to itself."""

import re

from tests.features.calendar.test_serving import concert
from tests.features.newspaper.test_newspaper import editions
from tests.features.watches.test_watches import judge, listed, shop
from tests.journeys.week.stage import RUN
from tests.rig.feed_support import leaks, titles_at, urls
from tests.rig.mail_support import answer_to, letter, text_of
from tests.rig.model import call, reacting, say
from tests.rig.newsstand import item, rss
from tests.rig.owner import eventually
from tests.rig.panel import INSTRUCTIONS, RULE, accepting
from tests.rig.tmux import ASKING, QUESTION
from tests.rig.webdav import free_port, is_listening


def a_price_is_watched_until_it_drops(week):
    yield "Mon 08:00"
    url = shop(week.site, 149)
    terms = {"condition": "below 120", "ping": True, "until": "2027-01-31"}
    week.model.on("Ping me if", call("add_watch", title="Kettle", address=url, **terms), say(""))
    week.model.on("Watch: below 120", reacting(judge))
    week.owner.jot(f"Ping me if this drops below 120, until month end: {url}")
    yield RUN
    assert f"{url} every hour for “below 120”, with a ping, until Sun 31 Jan" in listed(week.owner)
    yield "Fri 12:00"
    assert week.site.paths.count("/kettle") > 5
    assert len(week.model.calls_for("Watch: below")) == 1  # at the first look
    shop(week.site, 119)
    yield RUN
    change = "Was: “Kettle 149 €” Now: “Kettle 119 €”"
    assert week.pings("Kettle") == [f"Watch “Kettle”: It is 119 €. {change} {url}"]
    assert "Kettle" not in listed(week.owner)


def a_slack_thread_gets_its_reply(week):
    yield "Wed 12:00"
    thread = week.slack.receive("Who has the key?", channel="C1")
    link = week.slack.permalink("C1", thread)
    week.model.on("that thread", call("add_watch", title="The key", address=link), say(""))
    week.slack.receive(f"Tell me when that thread gets a reply <{link}>")
    yield RUN
    [receipt] = week.slack.texts
    assert link in receipt
    yield "Fri 09:00"
    week.slack.receive("It is at the desk.", "U2", channel="C1", thread=thread)
    yield "Sun 22:00"
    told = [*week.slack.texts, *(text_of(sent.message) for sent in week.smtp.received)]
    assert "".join(told).count("It is at the desk.") == 1


def saturdays_newspaper_comes_by_mail(week):
    yield "Mon 08:00"
    village = week.site.serve("/village", rss("Village news", item("The flood")))
    videos = week.site.serve("/videos", rss("Bob on YouTube", item("A shed")))
    week.owner.configure(newspaper={"feeds": [village, videos]})
    week.owner.jot("Every Saturday make an EPUB of my unread feeds, no YouTube")
    yield RUN
    assert "next Sat 16 Jan" in week.status
    yield "Sat 09:00"
    yield RUN
    [first] = editions(week.smtp).values()
    assert list(first.posts) == ["The flood"]

    yield "Sat 15:00"
    week.site.serve("/village", rss("Village news", item("The thaw"), item("The flood")))
    week.owner.jot("newspaper, no YouTube")
    yield RUN
    assert {name: list(book.posts) for name, book in editions(week.smtp).items()} == {
        "Newspaper 2027-01-16.epub": ["The flood"],
        "Newspaper 2027-01-16 (2).epub": ["The thaw"],
    }


def a_calendar_of_concerts_is_shared_and_revoked(week):
    yield "Mon 08:02"
    week.owner.configure(calendar={"serve": f"127.0.0.1:{(port := free_port())}"})
    order = "Add new local concerts to the calendar Concerts"
    weekly = call("set_routine", name="Concerts", schedule="every Friday 9:00", request=order)
    week.model.on("Keep a calendar", concert("Quartet", 12), weekly, say(""))
    week.model.on(order, concert("Quartet", 12) + concert("Organ night", 19), say(""))
    week.owner.jot("Keep a calendar of local concerts that I can share")
    yield RUN
    yield "Fri 09:00"
    yield RUN
    yield "Fri 15:00"
    shared = urls(week.owner)["Concerts"]
    with week.daemon():
        eventually(lambda: is_listening(port))
        assert titles_at(shared) == ["Organ night", "Quartet"]
        rotated = urls(week.owner, "--rotate", "Concerts")["Concerts"]
        assert (titles_at(shared), titles_at(rotated)) == (404, ["Organ night", "Quartet"])
    assert not leaks(week.owner, shared, rotated)


def a_blocked_terminal_gets_its_key_once_it_is_approved(week):
    yield "Fri 09:00"
    week.terminals.open("a-shell", "PS1='$ ' exec sh", "$")
    week.terminals.open("work", ASKING, QUESTION)
    week.owner.jot("What are my terminals doing?", "press y in terminal work")
    yield RUN
    panes = re.findall(r"(?m)^## (\S+) \S+ (\w+)", week.report("terminals doing"))
    assert panes == [("work:0.0", "blocked"), ("a-shell:0.0", "idle")]
    yield "Fri 12:00"
    assert "got" not in week.terminals.screen("work")
    week.owner.jot(f"approve {week.request('press y')['id']}")
    yield RUN
    assert week.terminals.screen("work").count("got y") == 1
    assert "Pressed y in work:0.0" in week.status


def the_week_is_reviewed_and_a_remark_heeded(week):
    yield "Sun 17:00"
    instructions = week.owner.read(INSTRUCTIONS)
    week.model.on("Review my week", say("A busy week."))
    accepting(week.model)
    week.owner.jot("Review my week. Reports are too long.")
    yield RUN
    report = week.report("Review my week")
    assert "Money in order: 0 ticked, 1 open" in report
    assert "## Money and attention" in report and " failed, " in report and "None." not in report
    assert week.owner.read(INSTRUCTIONS).split() == [*instructions.split(), *RULE.split()]

    yield "Sun 20:00"
    today = week.owner.read("Assistant/Today.md")
    undo = re.search(r"The review added .*“(undo \w+)”", today)[1]
    week.imap.deliver(letter("back", undo, undo))
    yield RUN
    assert text_of(answer_to(week.smtp, "back")).startswith("Undid")
    assert week.owner.read(INSTRUCTIONS) == instructions


SCENES = (
    a_price_is_watched_until_it_drops,
    a_slack_thread_gets_its_reply,
    saturdays_newspaper_comes_by_mail,
    a_calendar_of_concerts_is_shared_and_revoked,
    a_blocked_terminal_gets_its_key_once_it_is_approved,
    the_week_is_reviewed_and_a_remark_heeded,
)
