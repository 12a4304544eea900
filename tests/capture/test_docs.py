"""Every example in the tables of docs/phrases.md does what its row says."""

import re
from pathlib import Path

import pytest

from tests.capture.support import effect, reason, stamp

PAGE = Path(__file__).parents[2] / "docs" / "phrases.md"
KINDS = {
    "a to-do": "add_todo",
    "a reminder": "add_event",
    "an event": "add_event",
    "the events of the attached .ics file": "import_events",
    "a memory": "remember",
    "a tidied list": "tidy_todos",
    "the status": "show_status",
    "a command, for the request with that id": "control",
}


def examples(header):
    table = PAGE.read_text(encoding="utf-8").split(f"{header}\n|---|---|\n")[1].split("\n\n")[0]
    rows = [row.strip("| ").split(" | ") for row in table.splitlines()]
    return [(words, right) for left, right in rows for words in re.findall("`(.+?)`", left)]


@pytest.mark.parametrize(("words", "gives"), examples("| Write | Gives |"))
def test_phrases(words, gives):
    assert effect(words).kind == KINDS[gives]


@pytest.mark.parametrize(("words", "means"), examples("| Write | Means |"))
def test_dates(words, means):
    added = effect(f"event: Fair {words}")
    assert (added.title, stamp(added.start)) == ("Fair", means)


@pytest.mark.parametrize(("words", "gives"), examples("| For an event, write | Gives |"))
def test_event_forms(words, gives):
    added = effect(f"event: Fair {words}")
    assert added.title == "Fair"
    assert {"an end": added.end, "a time zone": added.zone, "a recurrence": added.repeat}[gives]


@pytest.mark.parametrize("words", [words for words, _ in examples("| Not guessed | Why |")])
def test_what_is_handed_on(words):
    assert reason(f"event: Fair {words}")
