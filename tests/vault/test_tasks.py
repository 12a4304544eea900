from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.features.todos.effects import AddTodo
from assistant.features.todos.notes import detect_style, format_task
from assistant.vault.recurrence import read_recurrence
from assistant.vault.tasks import parse_tasks, task_key

DUE = date(2027, 3, 31)


@pytest.mark.parametrize(
    ("style", "fields"),
    [
        ("emoji", " ⏫ 🔁 every year 📅 2027-03-31"),
        ("dataview", "  [priority:: high]  [repeat:: every year]  [due:: 2027-03-31]"),
    ],
)
def test_written_as_the_plugin_writes_and_read_back(style, fields):
    todo = AddTodo(title="Tax", priority="high", due=DUE, repeat="every year", details=("a", " "))
    lines = format_task(todo, block_id="k7", goal_link="[[Goals#Money]]", style=style)
    assert lines == [f"- [ ] Tax [[Goals#Money]]{fields} ^k7", "    - a"]
    (task,) = parse_tasks(lines[0])
    assert (task.description, task.goal, task.ref) == ("Tax", "[[Goals#Money]]", "k7")
    assert (task.priority, task.repeat, task.due) == ("high", "every year", DUE)
    assert detect_style(lines[0]) == style


def test_fields_are_read_from_the_end_in_any_order():
    a, b, c = parse_tasks(
        "> 1. [x] a 📆\ufe0f 2027-03-31 #home ⏬ ✅ 2027-01-02\n"
        "* [/] b 📅 2027-03-31 is text\n\t+ [-] c (due:: 2027-02-31)"
    )
    assert (a.description, a.due, a.priority) == ("a #home", DUE, "low")
    assert (a.done, a.done_on) == (True, date(2027, 1, 2))
    assert (b.description, b.due, b.is_open) == ("b 📅 2027-03-31 is text", None, True)
    assert (c.due, c.is_open, c.done, c.indent) == (None, False, False, 4)


def test_a_rule_that_the_plugin_would_not_know_stays_words():
    todo = AddTodo(title="Water", repeat="now and then")
    lines = format_task(todo, block_id="a", goal_link=None, style="emoji")
    assert lines == ["- [ ] Water (now and then) ^a"]


FORGERIES = ["a", " ", "\n", "📅 2027-01-01", "⏫", "\ufe0f", "[due:: 2027-01-01]", " ^id", "🔁"]
words = st.lists(st.sampled_from([*FORGERIES, "- [ ] ", "%%", "<!--", "`", "#t", "\\"])).map(
    "".join
)


@given(words, words, st.sampled_from(["emoji", "dataview"]))
def test_words_forge_no_field(title, detail, style):
    todo = AddTodo(title="x" + title, details=(detail,))
    lines = format_task(todo, block_id="ours", goal_link=None, style=style)
    (task,) = parse_tasks("\n".join(lines))
    assert (task.due, task.repeat, task.priority, task.block_id) == (None, None, "medium", "ours")
    assert "::" not in "".join(lines)
    assert task_key(task.description).split()[0][0] == "x"


@pytest.mark.parametrize("title", ["Fix <div> & a::b", "It`s 100%% ✅", "See ![[Plan]]"])
def test_our_escaping_does_not_hide_a_duplicate(title):
    (line,) = format_task(AddTodo(title=title), block_id="a", goal_link=None, style="emoji")
    assert task_key(parse_tasks(line)[0].description) == task_key(title)


def test_task_key():
    assert task_key(" Buy  MILK! [[Goals|Health]]") == task_key("buy milk") != task_key("buy silk")


@pytest.mark.parametrize(
    ("rule", "following"),
    [
        ("every day", "2027-02-01"),
        ("every other week", "2027-02-14"),
        ("every month", "2027-02-28"),
        ("every 2 years", "2029-01-31"),
        ("every weekday", "2027-02-01"),
        ("every Tuesday, Friday", "2027-02-02"),
        ("every 2 weeks on Monday", "2027-02-08"),
        ("every month on the 31st", "2027-03-31"),
        ("every month on the last", "2027-02-28"),
        ("every month on the 2nd last Friday", "2027-02-19"),
        ("every April and December on the 1st and 24th", "2027-04-01"),
    ],
)
def test_recurrence(rule, following):
    assert read_recurrence(rule).after(date(2027, 1, 31)) == date.fromisoformat(following)


@pytest.mark.parametrize("rule", ["weekly", "every", "every 0 days", "every full moon", "every 3"])
def test_unknown_rules_are_not_guessed(rule):
    assert read_recurrence(rule) is None


def test_a_twin_is_known_however_it_is_spelled():
    [task] = parse_tasks("- [ ] Caf&eacute; in der STRASSE 📅 2027-01-14\r\n")
    assert task_key(task.description) == task_key("café in der Straße.")
