"""The manual's example lines and notes, as an owner would type them."""

from tests.manual import DOCS, README, blocks


def test_the_readme_shows_the_answers_to_its_lines(owner):
    lines, answers = blocks("text", README)
    owner.jot(lines)
    owner.run_here()
    status = owner.read("Assistant/Status.md")
    assert [answer for answer in answers.splitlines() if answer not in status] == []


def test_the_example_notes_are_understood(owner, site):
    notes = {
        "Calendars/personal/Bins.md": "calendars.md",
        "Routines/Due today.md": "features/routines.md",
        "Watches/Kettle.md": "features/watches.md",
        "Skills/meal-plan/SKILL.md": "features/memory.md",
    }
    site.page("/kettle", "Kettle", "149 euros")
    for path, page in notes.items():
        [note] = blocks("markdown", DOCS / page)
        owner.write(f"Assistant/{path}", note.replace("https://shop.example", site.url))
    owner.run_here()

    starts = [f"{event.start:%d %b %H:%M}" for event in owner.feed()]
    assert starts[:2] == ["02 Mar 06:30", "30 Mar 05:30"]
    assert site.paths == ["/kettle"]
    status = owner.read("Assistant/Status.md")
    assert "Tue 12 Jan 07:00" in status
    assert "meal-plan" not in status
