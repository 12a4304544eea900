"""The rows of the crash matrix: for each kind of effect, a request and what it must leave."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from assistant.base.text import digest
from assistant.core.taps import TAKEN
from assistant.domain.tap import Tap
from tests.proof.world import CHANNELS
from tests.rig.model import call, reacting, say
from tests.rig.web import Site

TODO, MEMORY = "To-do.md", "Assistant/Memory.md"
EVENTS, FEED = "Assistant/Calendars/personal/*.md", "Assistant/Calendars/personal.ics"
STATUS, REPORTS, LOG = "Assistant/Status.md", "Assistant/Reports/*.md", "Assistant/Log/*.md"
TILES = "- [ ] order tiles 🔁 every week 📅 2027-01-11"
OWNERS = tuple(channel for channel in CHANNELS if channel != "routine")


@dataclass(frozen=True)
class Row:
    kind: str
    words: str | Callable
    """The request, or a function of the world that gives it."""
    once: dict[str, str] = field(default_factory=dict)
    """By pattern of notes: what they must hold exactly once."""
    never: dict[str, str] = field(default_factory=dict)
    script: tuple | Callable = ()
    """The model's steps. A rule answers if there are none."""
    also: tuple[str, ...] = ()
    """Further kinds that the request makes."""
    heard: str = ""
    """What the request says once its recording has been transcribed."""
    attachments: tuple = ()
    """They come only by mail."""
    earlier: str = ""
    """A request that was done before."""
    prepare: Callable | None = None
    holds: Callable = lambda world: True
    channels: tuple[str, ...] = CHANNELS
    state: str = "done"
    acts_outside: bool = False
    """Its job is never repeated, so a kill may fail the request with "may have been"."""
    answers: int = 1
    has_own_steps: bool = False
    """Besides those of applying its effect."""

    @property
    def kinds(self):
        return {self.kind, *self.also}


def tool(name, /, **arguments):
    return call(name, **arguments), say("")


def append(path, text):
    return lambda world: world.owner.write(path, world.owner.read(path) + text)


def _daily_notes(world):
    """Some channels date a request by the real clock."""
    for day in (date(2027, 1, 11), *(date.today() + timedelta(days=n) for n in (-1, 0, 1))):
        world.owner.write(f"{day}.md", "Cold.\n")


def _id_of(world, words):
    return next(record.id for record in world.records() if words in record.text)


def _tap_undo(world):
    with world.ledger() as ledger:
        ledger.state.set(TAKEN["z9zz undo 1"], Tap(label="Undo", words="undo z9zz", stamp="1"))


def _notices(world, words):
    with world.ledger() as ledger:
        return sum(words in notice.text for notice in ledger.notices.since(0))


def _move_event(seen):
    ref = re.search(r"(?m)^(\w{8}), ", seen.results[-1])[1]
    return call("change_event", ref=ref, start="2027-01-21T15:00")


def _delegate(world):
    """The task is its own channel, so there are no words to send."""
    world.model.on("find three tilers", say("Ask Meyer."))
    append("Bath.md", "- [ ] find three tilers #assistant 📅 2027-01-20\n")(world)


def _dig_pond(world):
    world.owner.write("Pond.md", "Newts, see [map](Map.md)\n")
    world.owner.write("Map.md", "North of [[Pond|the pond]]\n")


def _ics(*titles):
    events = (
        f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDTSTART:20270201T190000Z\nEND:VEVENT\n"
        for title in titles
    )
    return f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n"


def site_of(world):
    if not hasattr(world, "site"):
        world.site = world.enter_context(Site())
        world.owner.configure(web=world.site.settings)
    return world.site


def _shop(world, price=149):
    return site_of(world).page("/kettle", "Shop", f"Kettle <b>{price} €</b>")


def _watch_kettle(world):
    world.owner.write("Assistant/Watches/Price.md", f"{_shop(world)}\nbelow 120")
    world.model.on("Watch: below 120", reacting(_judge))


def _judge(seen):
    met = "119 €" in seen.text and not seen.results
    return call("watch_met", finding="It is 119 €.") if met else say("")


def _lower_price(world):
    """The watch makes the request."""
    _shop(world, 119)


def _open_desk(world):
    calls = world.owner.home / "calls"
    calls.touch()
    command = [sys.executable, "-IS", str(Path(__file__).with_name("desk.py")), str(calls)]
    world.owner.configure(mcp=[{"name": "desk", "command": command}])


def _called_once_or_says_so(world):
    [record] = (record for record in world.records() if "Reserve a copy" in record.text)
    calls = (world.owner.home / "calls").read_text().count("reserve")
    unsure = record.state == "failed" and "may have been carried out" in record.reason
    return calls <= 1 if unsure else (record.state, calls) == ("done", 1)


ROWS = (
    Row("add_todo", "todo: renew the passport", {TODO: "renew the passport"}, has_own_steps=True),
    Row(
        "change_todo",
        "Tick off the ferns",
        {TODO: "- [ ] mist ferns", "To-do*.md": "- [x] mist ferns"},
        prepare=append(TODO, "- [ ] mist ferns 🔁 every week 📅 2027-01-11 ^ferns\n"),
        script=tool("change_todo", ref="ferns", status="done"),
    ),
    Row(
        "change_task",
        "Tick off the tiles",
        {"Bathroom.md": "- [x] order tiles"},
        prepare=lambda world: world.owner.write("Bathroom.md", f"{TILES}\n"),
        script=tool("change_todo", ref=digest(f"Bathroom.md\n{TILES}", 10), status="done"),
    ),
    Row(
        "tidy_todos",
        "archive finished to-dos",
        {"Assistant/Archive.md": "sell the piano", LOG: "Archived 1 to-do"},
        {TODO: "sell the piano"},
        prepare=append(TODO, "- [x] sell the piano\n"),
    ),
    Row("add_event", "event: Dentist on Friday at 9", {EVENTS: "title: Dentist", FEED: "Dentist"}),
    Row(
        "add_event",
        "remind me today 9:05 to stir the soup",
        {EVENTS: "title: stir the soup"},
        holds=lambda world: _notices(world, "stir the soup") == 1,
        has_own_steps=True,
    ),
    Row(
        "change_event",
        "Move the haircut",
        {EVENTS: "title: Haircut", FEED: "DTSTART:20270121T140000Z"},
        earlier="event: Haircut on 20 January at 10",
        script=(call("list_events", containing="Haircut"), reacting(_move_event), say("")),
    ),
    Row(
        "snooze",
        lambda world: f"snooze {_id_of(world, 'the pill')} 20 min",
        earlier="remind me today 7:45 to take the pill",
        holds=lambda world: _notices(world, "take the pill") == 2,
    ),
    Row(
        "import_events",
        "calendar [[club.ics]]",
        {EVENTS: "title: Derby", FEED: "SUMMARY:Final", LOG: "2 events added"},
        prepare=append("club.ics", _ics("Derby", "Final")),
    ),
    Row(
        "write_report",
        "Compare heat pumps?",
        {REPORTS: "Air is cheaper"},
        script=(say("# Heat pumps\n\nAir is cheaper.\n" + "Ground is steadier. " * 30),),
        has_own_steps=True,
    ),
    Row(
        "draft",
        "Write to the landlord",
        {REPORTS: "The tap drips"},
        script=tool("draft_mail", subject="Tap", body="The tap drips."),
    ),
    Row(
        "add_goals",
        "My aim is a marathon",
        {"Goals.md": "Run a marathon"},
        script=tool("add_goals", goals=["Run a marathon"]),
    ),
    Row(
        "create_note",
        "Start a note on bees",
        {"Projects/*.md": "Two hives"},
        script=tool("create_note", name="Projects/Bees", body="Two hives."),
    ),
    Row(
        "edit_note",
        "Put leeks in the garden note",
        {"Garden.md": "Leeks", "Garden*.md": "Beans, by the wall"},
        prepare=append("Garden.md", "Beans, by the wall\n"),
        script=tool("edit_note", name="Garden", new="Leeks"),
    ),
    Row(
        "move_notes",
        "Rename the pond note",
        {"Home/Lake.md": "Newts, see [map](../Map.md)", "Map.md": "North of [[Lake|the pond]]"},
        prepare=_dig_pond,
        script=tool("move_note", name="Pond", to="Home/Lake.md"),
        holds=lambda world: not (world.owner.vault / "Pond.md").exists(),
    ),
    Row(
        "save_attachment",
        "Keep the meter readings",
        {"Attachments/*": "May,4711"},
        attachments=(("meter.csv", "text/csv", b"May,4711"),),
        script=tool("save_attachment", name="meter.csv"),
        channels=("mail",),
    ),
    Row(
        "set_properties",
        "Rate the film Stalker 9",
        {"Stalker.md": "rating: 9 # of ten"},
        prepare=append("Stalker.md", "---\nrating: 7 # of ten\n---\n"),
        script=tool("set_properties", name="Stalker", properties={"rating": 9}),
    ),
    Row(
        "add_to_daily_note",
        "add to today's note: Saw a heron",
        {"20*.md": "Saw a heron"},
        prepare=_daily_notes,
    ),
    Row("remember", "remember: no flights under 800 km", {MEMORY: "no flights under 800 km"}),
    Row(
        "change_memory",
        "I have moved house",
        {MEMORY: "I live in Graz"},
        {MEMORY: "Linz"},
        earlier="remember: I live in Linz",
        script=tool("correct_memory", old="Linz", new="I live in Graz"),
    ),
    Row(
        "add_instruction",
        "From now on be brief",
        {"Assistant/Instructions.md": "Use few words"},
        script=tool("add_instruction", text="Use few words"),
    ),
    Row(
        "save_skill",
        "Learn how I pack",
        {"Assistant/Skills/*/SKILL.md": "Socks first"},
        script=tool("save_skill", name="packing", description="Trips", body="Socks first."),
    ),
    Row(
        "put_routine",
        "Every Friday 17:00, add descale the kettle to my to-do list",
        {"Assistant/Routines/*.md": "add descale the kettle"},
        channels=OWNERS,
    ),
    Row(
        "stay_silent",
        "Is there any news?",
        never={LOG: "any news"},
        script=tool("nothing_to_report"),
        channels=("routine",),
    ),
    Row(
        "set_times",
        "digest at 6:30",
        {"Assistant/Times.md": "- Digest at 06:30"},
        channels=OWNERS,
    ),
    Row(
        "set_away",
        "I am off to Rome",
        {STATUS: "Away until Wed 20 Jan. “"},
        script=tool("set_away", until="2027-01-20"),
    ),
    Row(
        "put_watch",
        lambda world: f"Keep an eye on {_shop(world)}?mine",
        {"Assistant/Watches/*.md": "/kettle?mine"},
        script=lambda world: tool("add_watch", title="Kettle", address=f"{_shop(world)}?mine"),
        channels=OWNERS,
    ),
    Row(
        "watch_met",
        _lower_price,
        prepare=_watch_kettle,
        has_own_steps=True,
        holds=lambda world: _notices(world, "It is 119 €") == 1,
        channels=("routine",),
    ),
    Row(
        "flag_urgent",
        "Check the cellar",
        script=tool("flag_urgent", text="Water is rising"),
        holds=lambda world: _notices(world, "Water is rising") == 1,
    ),
    Row(
        "ask_owner",
        "Book a table",
        {STATUS: "For how many?"},
        script=(call("ask_owner", question="For how many?"),),
        state="waiting",
    ),
    Row(
        "control",
        lambda world: f"undo {_id_of(world, 'buy a yacht')}",
        {LOG: "(1 change).\n"},
        {TODO: "buy a yacht"},
        earlier="todo: buy a yacht",
        channels=OWNERS,
    ),
    Row(
        "link_result",
        _delegate,
        {"Bath.md": "tilers #assistant [[Assistant/Reports/", REPORTS: "Ask Meyer."},
        also=("write_report",),
        prepare=append("Bath.md", "Green tiles.\n"),
        has_own_steps=True,
        holds=lambda world: (
            [each.state for each in world.records() if each.channel == "task"] == ["done"]
            and world.owner.read("Bath.md").count("[[") == 1
        ),
        channels=("command",),
    ),
    Row("refuse_setting", "digest at 25:00", {LOG: "no time of day"}, state="failed"),
    Row("show_help", "help", {LOG: "To tick a to-do"}),
    Row("show_waits", "worauf wartest du?", {LOG: "worauf wartest du"}),
    Row("show_agenda", "what's on 1 March 2031?", {LOG: "calendar on Sat 1 Mar"}),
    Row("show_due", "what's due 2 March 2031?", {LOG: "ue on Sun 2 Mar"}),
    Row(
        "tick_todo",
        "done: gutters",
        {"Roof.md": "- [x] clear the gutters", LOG: "To-do done: clear the gutters"},
        prepare=append("Roof.md", "- [ ] clear the gutters\n"),
        channels=OWNERS,
    ),
    Row("ignore_tap", "approve z9zz (tap 1)", {LOG: "no request z9zz"}, channels=OWNERS),
    Row(
        "ignore_second_tap",
        "undo z9zz (tap 1)",
        {LOG: "with a tap already"},
        prepare=_tap_undo,
        channels=OWNERS,
        answers=0,
    ),
    Row("show_status", "status", {LOG: "Status: "}),
    Row(
        "import_inbox",
        "import inbox",
        {TODO: "from before init", LOG: "Importing 1 older request"},
        channels=OWNERS,
    ),
    Row(
        "find",
        "find: quinces",
        {LOG: "[[Orchard"},
        {LOG: "Searching."},
        prepare=append("Orchard.md", "The quinces ripen late.\n"),
    ),
    Row(
        "call_outside",
        "Reserve a copy of Emma",
        prepare=_open_desk,
        script=tool("call_outside", server="desk", tool="reserve", arguments={}),
        holds=_called_once_or_says_so,
        acts_outside=True,
        answers=2,
        has_own_steps=True,
    ),
)
