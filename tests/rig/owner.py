"""An owner with a home and a vault, who uses the product only from outside."""

import json
import os
import signal
import subprocess
import sys
import time
import tomllib
from contextlib import closing, contextmanager
from datetime import datetime
from unittest.mock import patch

import icalendar
import recurring_ical_events
import tomlkit

from assistant import daemon
from assistant.base.home import Home
from assistant.core.context import Context
from assistant.core.feature import features
from assistant.ledger import Ledger
from assistant.vault.tasks import parse_tasks
from tests.rig import mail_servers, telegram

MONDAY = "2027-01-11T08:00"
COMMAND = [sys.executable, "-m", "assistant"]

features()  # for the tests and trials that open a ledger by themselves


def eventually(condition, seconds=60):
    """Returns the first true result. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.05)
    return result


class Owner:
    def __init__(self, folder, python=sys.executable, daemon_stderr=None):
        self.python, self._daemon_stderr = python, daemon_stderr
        self.home, self.vault = folder / "home", folder / "Vault"
        self.inbox = "Inbox.md"
        kept = {name: os.environ[name] for name in ("PATH", "LANG") if name in os.environ}
        self.environment = kept | {"ASSISTANT_HOME": str(self.home), "HOME": str(folder)}

    def init(self):
        self.command("init", self.vault)
        self.configure(timezone="Europe/Berlin", inbox={"settle_seconds": 0.2})
        return self

    def configure(self, **settings):
        """A table is merged into the one that is there."""
        file = self.home / "config.toml"
        table = tomllib.loads(file.read_text())
        for key, value in settings.items():
            table[key] = {**table.get(key, {}), **value} if isinstance(value, dict) else value
        file.write_text(tomlkit.dumps(table))

    def keep_secret(self, name, value):
        with (self.home / "secrets.env").open("a") as file:
            file.write(f"{name}='{value}'\n")

    def use_model(self, model, provider="openai"):
        key = f"{provider.upper()}_API_KEY"
        self.configure(models=[model.entry(provider) | {"key": key}])
        self.keep_secret(key, "dummy-model-key")

    def use_mail(self, imap, smtp):
        authorities = self.home / "authorities.pem"
        authorities.write_bytes(imap.ca_file.read_bytes() + smtp.ca_file.read_bytes())
        servers = {
            f"{name}_{key}": getattr(server, key)
            for name, server in (("imap", imap), ("smtp", smtp))
            for key in ("host", "port", "security")
        }
        self.configure(
            mail={
                "address": mail_servers.ASSISTANT,
                "owners": [mail_servers.OWNER],
                "username": imap.username,
                "authserv_id": mail_servers.AUTHSERV_ID,
                "ca_file": authorities.name,
                **servers,
            }
        )
        self.keep_secret("MAIL_PASSWORD", imap.password)

    def use_telegram(self, stand_in):
        self.configure(telegram={"owner_id": telegram.OWNER_ID, "api_url": stand_in.url})
        self.keep_secret("TELEGRAM_TOKEN", telegram.TOKEN)

    def command(self, *arguments, exits=0, **options):
        done = subprocess.run(
            [self.python, "-m", "assistant", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=180,
            check=False,
            **options,
        )
        assert done.returncode == exits, done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def ask(self, words):
        return self.command("ask", words).stdout.strip()

    def run_once(self, now=MONDAY):
        """`now=None` leaves the clock alone."""
        done = self.command("run", "--once", *(["--now", now] if now else []))
        self._assert_no_bug()
        return done

    def run_here(self, now=MONDAY):
        """`run_once` in this process, where a test can patch it. Its children start warm."""
        with (
            patch.object(sys, "executable", self.python),
            closing(Context.open(Home(self.home), datetime.fromisoformat(now))) as context,
        ):
            daemon.run(context, once=True)
            assert not any("assistant.log" in fault.text for fault in context.ledger.faults.all())

    @contextmanager
    def daemon(self, *arguments, cold=False, exits=0):
        """Unless the test has killed it, it must stop cleanly, on SIGTERM at the latest.

        `cold` takes the real interpreter, for a test that looks at the process tree.
        """
        command = COMMAND if cold else [self.python, "-m", "assistant"]
        log = self.home / "assistant.log"
        starts = log.read_text().count("Running.") if log.exists() else 0
        process = subprocess.Popen(
            [*command, "run", *arguments], env=self.environment, stderr=self._daemon_stderr
        )
        try:
            eventually(lambda: log.exists() and log.read_text().count("Running.") > starts)
            yield process
            process.terminate()
            assert process.wait(30) in (exits, -signal.SIGKILL)
            self._assert_no_bug()
        finally:
            process.kill()
            process.wait()

    def _assert_no_bug(self):
        log = (self.home / "assistant.log").read_text()
        assert "Traceback" not in log, log

    def status(self):
        return json.loads(self.command("status", "--json").stdout)

    def requests(self):
        return self.status()["requests"]

    def request(self, words):
        """The latest one that holds these words."""
        return [request for request in self.requests() if words in request["text"]][-1]

    def read(self, path):
        file = self.vault / path
        return file.read_bytes().decode() if file.exists() else ""

    def write(self, path, text):
        (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (self.vault / path).write_bytes(text.encode())

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def jot(self, *lines):
        with (self.vault / self.inbox).open("a") as inbox:
            inbox.write("".join(f"{line}\n" for line in lines))

    def todos(self):
        return [line for line in self.read("To-do.md").splitlines() if line.startswith("- [")]

    def titles(self):
        """The to-dos' words in lower case, without their fields and block ids."""
        return [task.description.lower() for task in parse_tasks(self.read("To-do.md"))]

    def asked(self):
        """The text of every request, without a new interpreter."""
        with closing(Ledger(Home(self.home).ledger)) as ledger:
            return [record.text for record in ledger.requests.all()]

    def reports(self):
        return sorted((self.vault / "Assistant/Reports").glob("*.md"))

    def feed(self, name="personal"):
        """One entry for each occurrence, as an app shows them."""
        text = self.read(f"Assistant/Calendars/{name}.ics")
        entries = icalendar.Calendar.from_ical(text).events if text else []
        return [
            each
            for entry in entries
            for each in (recurring_ical_events.of(entry).all() if "RRULE" in entry else [entry])
        ]


def notices(owner, kind=None):
    """What watches, of pages or of terminals, have told the owner."""
    with closing(Ledger(Home(owner.home).ledger)) as ledger:
        found = ledger.notices.since(0)
    return [n.text for n in found if n.key.startswith("watch") and kind in (None, n.kind)]
