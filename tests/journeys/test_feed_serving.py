import shutil
import socket

import pytest

from assistant.checks.feed import doubt_about
from assistant.config.reading import read_settings
from assistant.domain.errors import UsageError
from tests.journeys.feed_support import CALENDARS, leaks, titles_at, urls, write_event
from tests.rig.owner import MONDAY, eventually
from tests.rig.webdav import free_port, is_listening

STATUS = "Assistant/Status.md"


def test_a_shared_calendar_has_its_own_revocable_address(owner):
    owner.configure(calendar={"serve": f"127.0.0.1:{(port := free_port())}"})
    write_event(owner, "Dentist")
    write_event(owner, "Quartet", calendar="Konzerte im Café")
    personal, shared = urls(owner).values()
    with owner.daemon("--now", MONDAY):
        eventually(lambda: is_listening(port) and titles_at(shared) == ["Quartet"])
        (rotated,) = urls(owner, "--rotate", "konzerte im café").values()
        assert [*map(titles_at, (shared, rotated, personal))] == [404, ["Quartet"], ["Dentist"]]

        write_event(owner, "Dentist", start="2027-02-30")
        shutil.rmtree(owner.vault / CALENDARS / "Konzerte im Café")
        eventually(lambda: titles_at(rotated) == [] and "not a date" in owner.read(STATUS))
        assert titles_at(personal) == ["Dentist"]
    assert not leaks(owner, personal, shared, rotated)


def test_the_last_feed_is_served_without_the_vault_once_the_port_is_free(owner):
    login = ("me", "dummy-feed-password")
    owner.keep_secret("FEED_PASSWORD", login[1])
    write_event(owner, "Dentist")
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        port = squatter.getsockname()[1]
        owner.configure(calendar={"serve": f"127.0.0.1:{port}"})
        owner.run_here()
        assert "Cannot listen" not in owner.read(STATUS)
        shutil.rmtree(owner.vault)
        url = urls(owner)["personal"]
        with owner.daemon("--now", MONDAY):
            fault = f"Feed server: Cannot listen on 127.0.0.1:{port}: Address already in use."
            eventually(lambda: fault in (owner.home / "assistant.log").read_text())
            squatter.close()
            eventually(lambda: is_listening(port))
            assert (titles_at(url), titles_at(url, login)) == (401, ["Dentist"])


def test_from_nothing_through_setup_to_a_code_to_scan(owner):
    nothing = owner.command("feed", "--json")
    assert nothing.stdout == "[]\n" and "assistant setup feed" in nothing.stderr
    address = f"127.0.0.1:{free_port()}"
    owner.command("setup", "feed", input=f"serve\n8787\n{address}\n\ndummy-feed-password\n")
    report = owner.command("doctor").stdout
    assert f"served on {address}" in report and "No phone could reach" in report

    owner.configure(calendar={"public_url": "https://cal.example.org/mine/"})
    name, https, webcal, *code = owner.command("feed").stdout.splitlines()
    assert name == "personal" and https.startswith("  https://cal.example.org/mine/")
    assert webcal == https.replace("https", "webcal") and len(code) > 15
    assert "There are: personal." in owner.command("feed", "--rotate", exits=2).stderr


def test_due_todos_keep_their_uid_and_leave_when_ticked(owner):
    owner.configure(calendar={"todos": True})
    write_event(owner, "Quartet", calendar="concerts")
    owner.write("To-do.md", "- [ ] Taxes 📅 2027-01-31\n- [ ] Bike light\n")
    owner.run_here()
    (first,) = owner.feed()
    assert (first["SUMMARY"], str(first.start)) == ("Due: Taxes", "2027-01-31")
    assert [event["SUMMARY"] for event in owner.feed("concerts")] == ["Quartet"]

    owner.write("To-do.md", "- [x] Taxes 📅 2027-01-31\n")
    owner.run_here()
    assert owner.feed() == []

    owner.write("To-do.md", "- [ ] Taxes 📅 2027-02-05\n" * 2)
    owner.run_here()
    moved, twin = owner.feed()
    assert moved["UID"] == first["UID"] != twin["UID"] and moved["SEQUENCE"] > first["SEQUENCE"]
    assert moved.decoded("LAST-MODIFIED") > first.decoded("LAST-MODIFIED")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('serve = "8787"', "calendar.serve: give a host and a port"),
        ('serve = "localhost:87870"', "calendar.serve: give a host and a port"),
        ('public_url = "https://example.org/?a=b"', "calendar.public_url: give a host"),
        ('webdav_url = "https://example.org"\npush_command = ["cp"]', "exclude each other"),
    ],
)
def test_wrong_settings_are_named(tmp_path, lines, message):
    (tmp_path / "config.toml").write_text(f'vault = "Vault"\n[calendar]\n{lines}\n')
    with pytest.raises(UsageError, match=message):
        read_settings(tmp_path / "config.toml")


def test_addresses_that_a_phone_cannot_use_are_told_apart():
    assert "No phone" in doubt_about("http://[::1]:8787/a.ics")
    assert "same network" in doubt_about("http://192.168.1.4:8787/a.ics")
    assert "same network" in doubt_about("https://pi.local/a.ics")
    assert "unencrypted" in doubt_about("http://cal.example.org/a.ics")
    assert not doubt_about("https://cal.example.org/a.ics")
