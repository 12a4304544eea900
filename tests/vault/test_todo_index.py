from hypothesis import given
from hypothesis import strategies as st

from assistant.features.todos.index import index_of
from assistant.features.todos.notes import add_task
from assistant.vault.tasks import TodoNote, _shared_note

LINES = ["## High", "## Medium", "# Low", "### Work", "- [ ] a", " - [x] b", "  - c", "\td", ""]
LINES += ["prose", "---", "```", "%%", "> - [ ] quoted", "- [ ] e <!--"]
NEW = [["- [ ] new"], ["- [ ] new", "    - detail"], ["- [ ] 20%% off"], ["- [ ] a --> b"]]


@given(
    st.lists(st.sampled_from(LINES), max_size=12),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.tuples(st.sampled_from(NEW), st.sampled_from(["high", "medium", "low"]))),
)
def test_it_adds_just_where_a_full_reading_would(lines, ending, mark, additions):
    text = mark + ending.join(lines)
    for new, priority in additions:
        wanted = add_task(text, new, priority)
        text = index_of(text, "Goals.md").add(new, priority)
        assert text == wanted


@given(st.lists(st.sampled_from([*LINES, "1. [ ] f", "\t- [ ] g", "- [ ] h %%"]), max_size=8))
def test_a_tasks_lines_reach_to_the_end_of_its_last_child(lines):
    note = TodoNote("\r\n".join(lines))
    for index, task in note.tasks.items():
        whole = lines[task.line : note.end_of(index)]
        assert note.lines_of(index) == [line.removeprefix(note.margin_of(index)) for line in whole]


def test_a_comment_of_several_lines_belongs_to_its_task():
    note = TodoNote("- [ ] a %%\nwhy\n%%\n- [ ] b\n")
    assert note.lines_of(0) == ["- [ ] a %%", "why", "%%"]


def test_many_additions_read_the_list_once():
    text = "## High\n- [ ] first of many\n\n## Low\n- [ ] b\n"
    readings = _shared_note.cache_info().misses
    for n in range(100):
        text = index_of(text, "Goals.md").add([f"- [ ] new {n}"], "high" if n % 2 else "low")
    assert _shared_note.cache_info().misses == readings + 1
