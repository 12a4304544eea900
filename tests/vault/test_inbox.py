import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.channels.inbox.notes import Item, parse_inbox, remove_items

HEADER = "---\ncssclasses:\n  - inbox\n---\n# Inbox\n> [!info]- Status\n> ![[Status]]\n"


def texts(note, **options):
    return [item.text for item in parse_inbox(note, **options)]


@pytest.mark.parametrize(
    "start",
    [*"-*+•–☐", "1.", "12)", "- [ ]", "-[ ]", "[]", "1. [/]", "- ☐", "", "\u200b", "- -"],
)
def test_any_bullet(start):
    assert texts(f"{start} milk\n{start}\u00a0#home eggs") == ["milk", "#home eggs"]


@pytest.mark.parametrize(
    "line",
    ["3. Mai Zahnarzt", "-5 degrees?", "*now* call", "[[Note]] sum up", "[a](b) read", "1.5 kg"],
)
def test_lookalikes_of_bullets_stay(line):
    assert texts(line) == [line]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_only_requests_count(ending):
    note = (
        f"\ufeff{HEADER}first\n\u00a0\u200b\n- \n- [ ]\n***\n%% a\nb\n%%\n<!--\nc -->\n"
        "~~struck out~~\n- ~~too~~\n"
        "- [x] done\n\t- child\n## Later\nsecond %% hidden %% too\n-\nthird\n---\nlast"
    )
    assert texts(note.replace("\n", ending)) == ["first", "second too", "third", "last"]


def test_nested_lines_belong_to_the_item_above():
    note = "trip\n\t- train\n\t\t- seat\n\n  hotel\n\n- pack\nlazy\n one space\n"
    assert parse_inbox(note) == [
        Item("trip\n\t- train\n\t\t- seat\n\n  hotel", 0, 5),
        Item("pack", 6, 7),
        Item("lazy", 7, 8),
        Item("one space", 8, 9),
    ]


def test_an_indented_list_is_still_a_list():
    assert texts("   - a\n     - b\n   - c") == ["a\n  - b", "c"]


def test_fences_and_quotes():
    note = (
        "explain\n```\n# a\n\n- b %%\n```\nreply\n> Hi\n> there\nnext\n\n> alone\n\n~~~\nc\n~~~\n"
    )
    assert parse_inbox(note) == [
        Item("explain\n```\n# a\n\n- b %%\n```", 0, 6),
        Item("reply", 6, 9, quoted="Hi\nthere"),
        Item("next", 9, 10),
        Item("", 11, 12, quoted="alone"),
        Item("~~~\nc\n~~~", 13, 16),
    ]


def test_a_pasted_list_is_one_item_only_if_the_caller_says_so():
    note = "todo:\n- a\n- [ ] b\nother:\n- c\n"
    assert texts(note) == ["todo:", "a", "b", "other:", "c"]
    assert texts(note, heads_list="todo:".__eq__) == ["todo:\n- a\n- [ ] b", "other:", "c"]


@pytest.mark.parametrize("marker", ["```", "~~~py", "%%", "<!-- x", "a %% b"])
def test_an_unclosed_marker_swallows_nothing(marker):
    assert texts(f"{marker}\none\ntwo")[-2:] == ["one", "two"]


def test_markers_in_words_and_code_are_no_comments():
    lines = ["20%% off", "what is `%%`", "30%% off"]
    assert texts("\n".join(lines)) == lines


def test_text_from_a_shortcut():
    assert texts(f"above\n{HEADER}below") == ["above", "below"]
    assert texts("a\n---\ntodo: milk\n---\nb") == ["a", "todo: milk", "b"]


def test_removing_keeps_every_other_byte():
    note = "\ufeffa\r\n\tb\n%% c %%\r\nd\r\ne"
    assert remove_items(note, parse_inbox(note)[:2]) == "\ufeff%% c %%\r\ne"


def test_taps_leave_no_empty_lines_behind():
    note = "> [!tip]\n\n\nundo k7mq (tap 1)\nmilk\n\nundo h4nt (tap 1)\n\neggs\nlast\n"
    assert remove_items(note, parse_inbox(note)[:3]) == "> [!tip]\n\n\neggs\nlast\n"


STARTS = ["", "", "- ", "\t", "  * ", "> ", "1. [ ] ", "• "]
NOISE = ["", "-", "---", "```", "~~~", "\u00a0", "==="]


@given(st.lists(st.sampled_from(STARTS).map(lambda s: s + "w@") | st.sampled_from(NOISE)))
def test_every_jotted_word_is_in_exactly_one_item(lines):
    note = "\n".join(line.replace("@", str(number)) for number, line in enumerate(lines))
    items = parse_inbox(note)
    found = [word for item in items for word in re.findall(r"w\d+", f"{item.text} {item.quoted}")]
    assert sorted(found) == sorted(re.findall(r"w\d+", note))
    assert "w" not in remove_items(note, items)


@given(st.text("a-#>[]x!%<`~: \t\r\n\u2028\ufeff"))
def test_items_are_ordered_and_never_empty(note):
    items = parse_inbox(note)
    bounds = [number for item in items for number in (item.start, item.end)]
    assert bounds == sorted(bounds)
    assert all(item.text or item.quoted for item in items)
