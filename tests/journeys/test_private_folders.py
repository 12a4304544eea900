from tests.rig.model import call, say


def test_a_folder_that_is_renamed_before_the_first_run_stays_private(owner, model):
    owner.configure(recall={"private_folders": ["therapy/", "Dairy"]})
    owner.write("Personal/Therapy/March.md", "The heron came up again: MARKER")
    owner.write("Birds.md", "A heron stood in the pond.")
    owner.command("init", owner.vault)
    (owner.vault / "Personal/Therapy").rename(owner.vault / "Tuesdays")
    model.default(call("search_notes", query="heron"), say("In the pond."))
    owner.jot("Where was the heron?")
    owner.run_here()
    assert "pond" in model.calls[-1].text and "MARKER" not in model.calls[-1].text
    typo, moved = owner.status()["needs_you"]
    assert "“Dairy” in private_folders matches nothing" in typo and "“Tuesdays”" in moved
