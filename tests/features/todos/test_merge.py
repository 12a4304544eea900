from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.features.todos.history import KnownLine
from assistant.features.todos.merging import Merge
from assistant.vault.tasks import parse_tasks

EARLY, LATE = datetime(2027, 1, 1, tzinfo=UTC), datetime(2027, 1, 2, tzinfo=UTC)
EDITS = {
    "keep": lambda line: [line],
    "tick": lambda line: [line.replace("[ ]", "[x]")],
    "reword": lambda line: [line.replace("Errand", "Chore")],
    "delete": lambda line: [],
}


def note(lines):
    return "\n".join(["## Medium", *lines, ""])


def merged(shared, added, phone, *, copy_is_owners):
    known = {t.raw: KnownLine(t.ref, False, True, EARLY) for t in parse_tasks(note(shared))}
    known |= {t.raw: KnownLine(t.ref, True, False, LATE) for t in parse_tasks(note(added))}
    merge = Merge(known, date(2027, 1, 2), "Goals.md", copy_is_owners)
    ours = note(shared + added)
    text, copy = (ours, note(phone)) if copy_is_owners else (note(phone), ours)
    once = merge.run(text, copy)
    assert merge.run(once, copy) == once
    return sorted(task.raw for task in parse_tasks(once))


@given(
    st.lists(st.tuples(st.sampled_from(list(EDITS)), st.booleans()), max_size=6),
    st.integers(0, 4),
    st.booleans(),
)
def test_the_result_is_the_owners_list_with_our_additions(edits, count, copy_is_owners):
    edits = [("keep", True)] * 6 + edits
    shared = [f"- [ ] Errand {n}" + f" ^id{n}" * has_id for n, (_, has_id) in enumerate(edits)]
    added = [f"- [ ] New {n} ^va-{n}" for n in range(count)]
    phone = [new for line, (how, _) in zip(shared, edits, strict=True) for new in EDITS[how](line)]
    phone.append("- [ ] Typed on the phone")
    assert merged(shared, added, phone, copy_is_owners=copy_is_owners) == sorted(phone + added)


def test_a_copy_with_only_a_part_of_the_list_deletes_nothing():
    shared = [f"- [ ] Errand {n}" for n in range(6)]
    assert merged(shared, [], shared[:2], copy_is_owners=True) == shared


@given(st.booleans())
def test_of_our_newest_tasks_one_above_another_that_arrived_was_deleted(copy_is_owners):
    deleted, *added = [f"- [ ] New {n} ^va-{n}" for n in range(3)]
    assert merged([], [deleted, *added], added[:1], copy_is_owners=copy_is_owners) == added


FEBRUARY, MARCH, APRIL = (f"- [ ] Pay rent 📅 2027-0{month}-01" for month in (2, 3, 4))


@pytest.mark.parametrize("copy_is_owners", [True, False])
@pytest.mark.parametrize(
    ("shared", "added", "phone"),
    [
        ([], [f"{MARCH} ^va-2"], [APRIL]),
        ([f"{FEBRUARY} ^va-1"], [f"{MARCH} ^va-2"], [f"{FEBRUARY} ^va-1", APRIL]),
        ([FEBRUARY], [f"{MARCH} ^va-2"], [FEBRUARY.replace("[ ]", "[x]")]),
        ([FEBRUARY], [f"{MARCH} ^va-2"], [APRIL]),
        ([FEBRUARY, MARCH], [], [MARCH.replace("[ ]", "[x]"), APRIL]),
        ([f"{FEBRUARY} ^va-1", f"{MARCH} ^va-2"], [], [f"{MARCH} ^va-2"]),
    ],
)
def test_namesakes_with_other_dates_are_other_tasks(shared, added, phone, copy_is_owners):
    assert merged(shared, added, phone, copy_is_owners=copy_is_owners) == sorted(phone + added)


def test_namesakes_that_were_typed_on_two_devices_both_stay():
    merge = Merge({}, date(2027, 1, 2), "Goals.md", copy_is_owners=False)
    assert merge.run(note([MARCH]), note([APRIL])) == note([MARCH, APRIL])


def test_a_task_that_was_reworded_on_two_devices_stays_in_both_wordings():
    known = {"- [ ] Call Tom ^a": KnownLine("a", True, True, EARLY)}
    merge = Merge(known, date(2027, 1, 2), "Goals.md", copy_is_owners=False)
    listed, copy = "- [ ] Call Tom at home ^a", note(["- [ ] Call Tom about the roof ^a"])
    once = merge.run(note([listed]), copy)
    assert once == merge.run(once, copy) == note([listed, "- [ ] Call Tom about the roof"])
