"""What the command line does before any one command, and how `init` gathers its parts."""

import subprocess
import sys
from importlib import metadata

from tests.rig.owner import Owner


def test_the_version_needs_no_home(tmp_path):
    owner = Owner(tmp_path)
    done = owner.command("--version")
    assert (done.stdout, done.stderr) == (f"{metadata.version('vault-assistant')}\n", "")
    assert not owner.home.exists()


def test_the_help_of_setup_names_its_steps_in_order(tmp_path):
    shown = Owner(tmp_path).command("setup", "--help").stdout
    words = " ".join(shown.replace("│", " ").split())
    assert "Only one of: sync, model, mail, telegram, feed, slack, calendar, my_mail." in words


def test_init_tells_of_its_notes_in_a_fixed_order_and_then_of_the_inbox(tmp_path):
    owner = Owner(tmp_path)
    (owner.vault / "Inbox").mkdir(parents=True)
    (owner.vault / "Inbox/Old.md").write_text("Call the bank\n")
    *created, older = owner.command("init", str(owner.vault)).stdout.splitlines()[:-4]
    skills = ("listings", "morning-mail", "research", "time-blocking", "trip-plan")
    assert [line.removeprefix("Created ").removeprefix("Assistant/") for line in created] == [
        *("Reports.base", "Events.base", "Errands.base"),
        *("Inbox.md", "To-do.md", "Goals.md", "Status.md", "Memory.md", "Instructions.md"),
        "Routines/Weekly review.md",
        *(f"Skills/{name}/SKILL.md" for name in skills),
    ]
    assert older.startswith("The inbox holds 1 older request")
    assert all((owner.vault / "Assistant" / f).is_dir() for f in ("Reports", "Calendars/personal"))


def test_the_first_start_by_script_names_the_time_zone_and_later_ones_are_silent(newcomer):
    first, later = (newcomer.command("init", "--if-needed", newcomer.vault) for _ in range(2))
    assert "Time zone: " in first.stdout and later.stdout == ""


def test_a_command_loads_no_heavy_library_that_it_does_not_need(owner):
    script = "import sys; from assistant.cli import app; app(['cost'], standalone_mode=False)"
    command = [sys.executable, "-c", f"{script}; print(*sys.modules)"]
    loaded = subprocess.check_output(command, env=owner.environment, text=True).split()
    assert "assistant.features.evaluation.commands" in loaded
    heavy = {"assistant.worker", "pydantic_ai", "tomlkit", "lxml", "httpx", "PIL", "icalendar"}
    assert heavy.isdisjoint(loaded)
