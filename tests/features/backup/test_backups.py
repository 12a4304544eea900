"""Backup, restore, pruning, and a ledger that cannot be trusted."""

import json
import os
import shutil
import sqlite3
import stat
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from zipfile import ZIP_BZIP2, ZipFile, ZipInfo

import pytest
import typer

from assistant import cli
from assistant.base.errors import AssistantError
from assistant.base.home import Home
from assistant.core.attachments import store_attachment
from assistant.core.context import Context
from assistant.documents import read_document
from assistant.domain.request import Attachment, Request, State
from assistant.features.backup.archive import back_up
from assistant.features.backup.commands import restore_backup
from assistant.ledger.spend import Charge
from tests.rig.mail_support import answered, letter
from tests.rig.model import Gate, say
from tests.rig.owner import eventually


def opened(owner):
    return closing(Context.open(Home(owner.home)))


def backup_of(owner, target=None, with_secrets=False):
    with opened(owner) as context:
        return back_up(context, target, with_secrets=with_secrets)


def restore(owner, file, keep_settings=False):
    return restore_backup(Home(owner.home), file, keep_settings=keep_settings)


def with_attachment(context, key, state):
    now = datetime(2027, 1, 11, tzinfo=UTC)
    file = store_attachment(key.encode(), "application/pdf", context.home.attachments)
    files = (Attachment(name="a.pdf", file=str(file)),)
    request = Request(channel="mail", key=key, text="Read this", written=now, attachments=files)
    record = context.ledger.requests.add(request, now)
    context.ledger.requests.move(record.id, state, now)
    (folder := context.home.run_folder(record.id, 1)).mkdir(parents=True)
    for path in (file, folder.parent):
        os.utime(path, (now.timestamp(), now.timestamp()))
    return record, file, folder


def test_what_was_done_after_a_backup_is_not_done_again(owner, imap, smtp):
    owner.run_once(now=None)  # so that the backup surely knows the mailbox
    with owner.daemon():
        owner.jot("todo: before")
        eventually(lambda: owner.titles() == ["before"])
        file = Path(owner.command("backup").stdout.strip())
        owner.jot("todo: between #home <b>")
        imap.deliver(letter("between", subject="todo: mailed"))
        eventually(lambda: answered(smtp) == ["between"] and len(owner.titles()) == 3)
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with ZipFile(file) as zipped:
        assert not any(imap.password.encode() in zipped.read(name) for name in zipped.namelist())
    owner.jot("todo: while it was down")
    imap.deliver(letter("down", "todo: mailed while it was down"))

    assert "2 requests that ended since" in owner.command("restore", file).stdout
    assert owner.asked() == ["todo: before"]
    owner.run_once(now=None)
    assert len(owner.titles()) == len(set(owner.titles())) == 5
    assert answered(smtp) == ["between", "down"]
    assert owner.read("Assistant/Status.md").count("Not done twice") == 2
    [aside] = owner.home.glob("backups/before-restore-*")
    with closing(sqlite3.connect(aside / "ledger.sqlite")) as replaced:
        assert replaced.execute("SELECT count(*) FROM requests").fetchone() == (3,)


def test_nothing_is_done_again_after_a_move_that_no_ledger_knows_of(owner, tmp_path):
    owner.command("backup", tmp_path / "before.zip")
    owner.jot("todo: buy lentils")
    owner.run_here()
    (owner.vault / "Assistant").rename(owner.vault / "Helper")
    owner.command("restore", tmp_path / "before.zip")
    owner.run_here()
    assert owner.request("lentils")["reason"].startswith("Not done twice")


def test_a_running_assistant_makes_way_for_a_restore_and_goes_on(owner, imap, smtp, model):
    held = Gate()
    model.default(say("Blue.").behind(held))
    with owner.daemon(cold=True) as daemon:
        imap.deliver(letter("asked", "Which colour?"))
        held.wait_until_reached()
        file = owner.command("backup").stdout.strip()
        owner.jot("todo: between")
        eventually(lambda: "between" in owner.read("Assistant/Status.md") and owner.todos())

        assert "starts anew by itself" in owner.command("restore", file).stdout
        held.release()
        owner.jot("todo: after")
        eventually(lambda: answered(smtp) and "after" in owner.titles())
        assert daemon.poll() is None
    assert (answered(smtp), owner.titles()) == (["asked"], ["between", "after"])
    assert owner.request("colour")["state"] == "done"
    assert (owner.home / "assistant.log").read_text().count("Running.") == 2


def test_a_restore_gives_up_on_a_daemon_that_does_not_make_way(owner, monkeypatch):
    monkeypatch.setattr("assistant.features.backup.commands._PATIENCE_SECONDS", 0.1)
    file = backup_of(owner)
    with Home(owner.home).lock("daemon", wait=True), pytest.raises(AssistantError, match="busy"):
        restore(owner, file)
    assert not list(owner.home.glob("backups/before-restore-*"))


def test_a_restore_names_the_open_requests_that_will_not_come_again(owner):
    owner.ask("Is this one known?")
    file = backup_of(owner)
    owner.ask("Which heat pump?")
    owner.jot("Which boiler?")
    owner.run_once(now=None)
    said = owner.command("restore", file).stdout
    assert "cli: Which heat pump?" in said and "boiler" not in said and "known" not in said
    owner.run_once(now=None)
    assert owner.asked() == ["Is this one known?", "Which boiler?"]
    assert "still want it: “Which heat pump?”" in owner.read("Assistant/Status.md")


def test_a_restore_gives_no_money_back(owner):
    def spend(dollars):
        with opened(owner) as context:
            charge, calls = Charge(0, 0, dollars), context.ledger.spend
            calls.settle(calls.reserve("a2cd", 1, context.clock.now(), "scripted", charge), charge)

    spend(1)
    with opened(owner) as context:
        calls, most = context.ledger.spend, Charge(0, 0, 0.4)
        ended, _ = (calls.reserve(id, 1, context.clock.now(), "m", most) for id in ("b2cd", "c2cd"))
        file = backup_of(owner)
        calls.settle(ended, Charge(0, 0, 0.05))
    spend(2)
    restore(owner, file)
    shown = owner.command("cost").stdout
    assert "$3.45 of $50.00" in shown and "Reserved" not in shown


def test_a_home_moves_to_a_new_machine(owner, tmp_path):
    owner.keep_secret("TELEGRAM_TOKEN", "a-planted-secret")
    owner.jot("routine: every Monday 9:00: todo: water the plants")
    owner.run_here()
    with opened(owner) as context:
        record, *_ = with_attachment(context, "kept", State.DONE)
        with pytest.raises(AssistantError, match="inside the vault"):
            back_up(context, owner.vault, with_secrets=False)
    file = backup_of(owner, tmp_path / "copy.zip", with_secrets=True)
    with pytest.raises(AssistantError, match="exists already"):
        backup_of(owner, file)
    shutil.rmtree(owner.home)
    owner.home = tmp_path / "new" / "höme"
    owner.environment["ASSISTANT_HOME"] = str(owner.home)

    moved = owner.vault.rename(tmp_path / "Moved")
    with pytest.raises(AssistantError, match=r"needs its vault.*run `assistant init VAULT`"):
        restore(owner, file)
    owner.vault = moved
    owner.init()
    with pytest.raises(AssistantError, match=r"needs its vault.*correct `vault` in"):
        restore(owner, file)
    restore(owner, file, keep_settings=True)
    with opened(owner) as context:
        assert context.secrets.get("TELEGRAM_TOKEN") == "a-planted-secret"
        [attachment] = context.ledger.requests.attachments(record.id)
    assert Path(attachment.file).read_bytes() == b"kept"
    assert "water the plants" in owner.command("history").stdout


def test_a_bad_archive_changes_nothing(owner, tmp_path):
    good = backup_of(owner, tmp_path)
    with ZipFile(good) as zipped:
        members = {name: zipped.read(name) for name in zipped.namelist()}
    ledger, manifest = members["ledger.sqlite"], json.loads(members["backup.json"])
    link, packed = ZipInfo("runs/link"), ZipInfo("runs/packed")
    link.external_attr, packed.compress_type = (stat.S_IFLNK | 0o777) << 16, ZIP_BZIP2
    outside = ("../escaped", "runs/../../escaped", str(tmp_path / "escaped"))
    cases = [
        *(({name: b"x"}, "no backup does") for name in (*outside, "history.git/config", link)),
        ({packed: b"x"}, "compressed"),
        ({"backup.json": json.dumps(manifest | {"format": 2})}, "newer"),
        ({"backup.json": "[]"}, "cannot be unpacked"),
        ({"ledger.sqlite": ledger[:60] + b"\0\0\0\x63" + ledger[64:]}, "newer"),
        ({"ledger.sqlite": ledger[:8192] + b"\xff" * 4096 + ledger[12288:]}, "damaged ledger"),
        ({"ledger.sqlite": b""}, "damaged ledger"),
        ({"config.toml": b"vault = 3"}, "--keep-settings"),
    ]

    def state():
        files = (f for f in owner.home.rglob("*") if f.is_file() and f.suffix != ".lock")
        return {file: file.read_bytes() for file in files}

    before, bad = state(), tmp_path / "bad.zip"
    for changed, complaint in cases:
        with ZipFile(bad, "w") as zipped:
            for name, content in (members | changed).items():
                zipped.writestr(name, content)
        with pytest.raises(AssistantError, match=complaint):
            restore(owner, bad)
    whole = good.read_bytes()
    for content in (b"", whole[:-100], whole[:900] + b"rot" + whole[903:]):
        bad.write_bytes(content)
        with pytest.raises(AssistantError, match="Nothing was changed"):
            restore(owner, bad)
    assert state() == before and not (tmp_path / "escaped").exists()


def test_every_command_refuses_a_bad_ledger_and_restore_is_the_way_out(owner, monkeypatch):
    owner.jot("todo: buy milk")
    owner.run_here()
    backup, file = backup_of(owner), owner.home / "ledger.sqlite"
    whole = file.read_bytes()
    harms = [
        (b"not a database" * 100, "damaged"),
        (whole[: len(whole) // 2], "damaged"),
        (whole[:-4096] + b"\xff" * 4096, "damaged"),
        (b"", "empty"),
        (None, "missing"),
        (whole[:60] + b"\0\0\0\x63" + whole[64:], "newer"),
    ]
    commands = [
        *(["init", str(owner.vault)], ["run", "--once"], ["ask", "hello"], ["search", "milk"]),
        *([name] for name in ("status", "feed", "cost", "attention", "history", "backup")),
        *([name, "k7mq"] for name in ("show", "cancel", "retry", "undo", "approve", "reject")),
    ]
    monkeypatch.setenv("ASSISTANT_HOME", str(owner.home))
    main = typer.main.get_command(cli.app).main
    for content, complaint in harms:
        file.unlink() if content is None else file.write_bytes(content)
        for command in commands:
            with pytest.raises(AssistantError, match=f"{complaint}.*assistant restore"):
                main(command, standalone_mode=False)
        assert (file.read_bytes() if file.exists() else None) == content
        restore(owner, backup)
        assert owner.asked() == ["todo: buy milk"]
    file.write_bytes(b"")
    assert "assistant restore" in owner.command("run", exits=1).stderr


@pytest.mark.parametrize(
    "harm", [Path.unlink, lambda file: os.truncate(file, 0), lambda file: os.truncate(file, 9000)]
)
def test_a_running_assistant_stops_on_a_harmed_ledger_and_says_so(owner, harm):
    owner.run_once(now=None)
    backup = backup_of(owner)
    with owner.daemon(exits=1) as daemon:
        owner.jot("todo: first")
        eventually(lambda: "first" in owner.read("Assistant/Status.md") and owner.todos())
        harm(owner.home / "ledger.sqlite")
        owner.jot("todo: second")
        daemon.wait(30)
    shown = owner.read("Assistant/Status.md")
    assert "cannot work" in shown and "assistant restore" in shown and "All well" not in shown
    restore(owner, backup)
    owner.run_once(now=None)
    assert owner.titles() == ["first", "second"]
    assert "All well" in owner.read("Assistant/Status.md")


def test_garbage_inside_a_row_is_damage_too(owner):
    owner.ask("Which heat pump?")
    owner.run_here()
    with closing(sqlite3.connect(owner.home / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE requests SET text = CAST(x'57ff68' AS TEXT)")
    for command in ("doctor", "backup"):
        done = owner.command(command, exits=1)
        assert "is damaged" in " ".join((done.stdout + done.stderr).split())
    owner.run_here("2027-01-11T12:00")
    assert "is damaged" in owner.read("Assistant/Status.md")


def test_old_runs_and_attachments_are_pruned_unless_their_request_is_open(owner):
    with opened(owner) as context:
        _, file, run = with_attachment(context, "ended", State.DONE)
        _, *needed = with_attachment(context, "open", State.WAITING)
        read_document(context.home, b"words")
        [reading] = context.home.readings.iterdir()
        shutil.copystat(file, reading)
    for day, left in (("02-09", [True, True]), ("02-11", [True, False]), ("04-12", [False, False])):
        owner.run_here(f"2027-{day}T08:00")
        assert [file.exists(), run.exists()] == left
        assert reading.exists() == file.exists()
    assert all(path.exists() for path in needed)


def test_a_full_log_is_rotated_and_the_oldest_dropped(owner):
    for name in ("assistant.log.1", "assistant.log.2"):
        (owner.home / name).write_text(name)
    (owner.home / "assistant.log").write_text(full := "x" * 1_000_000)
    with owner.daemon():
        pass
    logs = {file.name: file.read_text() for file in owner.home.glob("assistant.log*")}
    assert "Running." in logs.pop("assistant.log")
    assert logs == {"assistant.log.1": full, "assistant.log.2": "assistant.log.1"}


def test_an_audit_log_is_restored_also_if_its_feature_is_gone(owner):
    logs = kept, lost = owner.home / "console-audit.jsonl", owner.home / "gone-audit.jsonl"
    for log in logs:
        log.write_text("1\n")
    file = backup_of(owner)
    kept.write_text("1\n2\n")
    lost.unlink()
    restore(owner, file)
    assert [log.read_text() for log in logs] == ["1\n2\n", "1\n"]


def test_a_trusted_certificate_comes_back_and_a_missing_sign_in_is_named(owner):
    certificate, sign_in = owner.home / "mail-certificate.pem", owner.home / "mail-sign-in.json"
    certificate.write_text("first")
    sign_in.write_text("tokens")
    file = backup_of(owner, with_secrets=True)
    certificate.write_text("renewed")
    assert "Sign in" not in str(restore(owner, file)) and certificate.read_text() == "renewed"

    certificate.unlink()
    sign_in.unlink()
    assert "Sign in again: `assistant setup mail`" in str(restore(owner, file))
    assert certificate.read_text() == "first" and not sign_in.exists()
