"""The main job, done by an installed copy, with a scripted model."""

from pathlib import Path

from scripts.install_trial.steps import run
from tests.rig.model import ScriptedModel, call, say
from tests.rig.owner import Owner, eventually

_PACKAGES = ("assistant", "calendars", "mail", "vault_templates")


def check(venv: Path, clone: Path) -> None:
    run(venv / "bin/pip", "check")
    run(venv / "bin/assistant", "--help")
    _check_files(venv, clone)
    owner = Owner(venv / "owner", str(venv / "bin/python")).init()
    assert "## High" in owner.read("To-do.md")
    assert owner.read("Assistant/Skills/research/SKILL.md")
    with ScriptedModel(say("HX-4471")) as model:
        model.on("Lyon", call("add_todo", title="Book the train"), say("# Lyon\n" + "Go. " * 200))
        for provider in ("openai", "anthropic"):
            owner.use_model(model, provider)
            assert "1 of 1" in owner.command("eval", "--only", "answers.note").stdout
        _do_the_main_job(owner)
        owner.command("doctor")
    owner.command("service", "install")


def _check_files(venv: Path, clone: Path) -> None:
    (installed,) = venv.glob("lib/python*/site-packages")
    tracked = run("git", "-C", clone, "ls-files", "-z", *_PACKAGES).split("\0")
    missing = [path for path in tracked if not (installed / path).exists()]
    assert not missing, f"not installed: {missing}"


def _do_the_main_job(owner: Owner) -> None:
    owner.jot("todo: buy milk", "event: Dentist on Friday at 9", "Plan three days in Lyon")
    owner.run_once()
    assert [request["state"] for request in owner.requests()] == ["done"] * 3, owner.status()
    assert owner.titles() == ["buy milk", "book the train"]
    assert [event["SUMMARY"] for event in owner.feed()] == ["Dentist"]
    assert owner.reports()[0].name in owner.command("search", "Lyon", "--json").stdout
    with owner.daemon():
        owner.jot("todo: water the plants")
        eventually(lambda: "water the plants" in owner.titles())
