from assistant.features.todos.finding import to_tick
from assistant.vault.store import Vault
from tests.journeys.glance.test_taps import opened


def test_done_reads_only_the_notes_that_may_hold_its_words(owner, monkeypatch):
    for name, task in (("Trip", "Renew passports"), ("Bath", "Order tiles"), ("Car", "Tyres")):
        owner.write(f"{name}.md", f"- [ ] {task}\n")
    owner.run_here()
    owner.write("Car.md", "- [ ] Take the passport along\n")  # The index has not seen this.
    read, reading = [], Vault.read_or_empty
    monkeypatch.setattr(Vault, "read_or_empty", lambda *a: read.append(a[1]) or reading(*a))
    with opened(owner) as context:
        _, several = to_tick(context.home, context.settings, "the passport")
        _, near = to_tick(context.home, context.settings, "tiles at last")
    assert [path for path, _ in several + near] == ["Car.md", "Trip.md", "Bath.md"]
    assert read.count("Bath.md") == read.count("Trip.md") == 1
