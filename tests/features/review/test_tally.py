from tests.rig.model import call, say


def review(owner, now):
    owner.jot("Review my week")
    owner.run_here(now)
    return next(text for text in map(owner.read, owner.reports()) if "## How it went" in text)


def test_with_no_model_the_week_is_counted_by_kind(owner):
    owner.jot("todo: long ago")
    owner.run_here("2027-01-04T08:00")
    owner.jot("todo: milk", "todo: tiles", "todo: stamps", "event: Dentist on Friday at 9")
    owner.jot("set the daily budget to 50", "status", "done: milk", "done: hotel")
    owner.run_here("2027-01-11T08:00")
    owner.jot(f"undo {owner.request('tiles')['id']}", f"cancel {owner.request('budget')['id']}")
    owner.run_here("2027-01-11T08:05")
    text = review(owner, "2027-01-17T18:00")
    assert "4 done, 1 failed, 1 undone, 0 corrected, 0 with unfound figures." in text
    assert "It took $0.00 and 5 minutes of your attention, counted from" in text
    assert "- **To-dos:** 3 done, 1 failed, 1 undone\n- **Events and reminders:** 1 done\n" in text


def test_corrections_and_unfound_figures_are_counted(owner, model):
    owner.write("Boiler.md", "The service costs 120 euros.\n")
    model.on("Review my week", say("A fair week."))
    model.on("oat", call("add_todo", title="Oat milk"), say(""))
    model.on("boiler", call("read_note", name="Boiler"), *[say("It costs 987 euros.")] * 2)
    owner.jot("What does the boiler service cost?", "todo: milk")
    owner.run_here("2027-01-11T08:00")
    owner.jot(f"{owner.request('milk')['id']}: I meant the oat kind")
    owner.run_here("2027-01-11T09:00")
    text = review(owner, "2027-01-17T18:00")
    assert "- **To-dos:** 1 done, 1 corrected · " in text
    assert "- **Questions and other:** 1 done, 1 with unfound figures · " in text
