"""Plays scenes side by side, from Monday to the next Monday's digest, with the nights off.

A scene is a generator. `yield "Tue 12:00"` waits for that time, and `yield RUN` for the assistant's
next run. Scenes that act at the same time share that run.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta

from tests.rig.mail_servers import ImapServer, SmtpServer
from tests.rig.model import ScriptedModel
from tests.rig.owner import Owner
from tests.rig.slack import Slack
from tests.rig.telegram import Telegram
from tests.rig.tmux import Terminals
from tests.rig.web import Site

RUN = "run"

_MONDAY = datetime(2027, 1, 11)
_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_BOOT, _DIGEST, _SHUTDOWN = time(7), time(7, 30), time(23)


@dataclass
class Week:
    owner: Owner
    model: ScriptedModel
    imap: ImapServer
    smtp: SmtpServer
    telegram: Telegram
    slack: Slack
    site: Site
    terminals: Terminals
    now: datetime = _MONDAY
    _requests: list = field(default_factory=list)

    def play(self, scenes):
        days = [_MONDAY + timedelta(days=number) for number in range(8)]
        mornings = {datetime.combine(day, hour) for day in days for hour in (_BOOT, _DIGEST)}
        cues = defaultdict(list)
        for scene in scenes:
            self._go_on(scene(self), cues)
        while times := mornings | set(cues) - {RUN}:
            self.now = min(times)
            for scene in cues.pop(self.now, ()):
                self._go_on(scene, cues)
            if self.now in mornings or (RUN in cues and _BOOT <= self.now.time() < _SHUTDOWN):
                mornings.discard(self.now)
                self.owner.run_once(self.now.isoformat())
                self._requests = []
                for scene in cues.pop(RUN, ()):
                    self._go_on(scene, cues)
        assert not cues, "a scene was left unfinished"

    def _go_on(self, scene, cues):
        if cue := next(scene, None):
            cues[cue if cue == RUN else _moment(cue)].append(scene)

    def daemon(self):
        """For a scene in which something happens while a worker is busy."""
        self._requests = []
        return self.owner.daemon("--now", self.now.isoformat())

    def request(self, words):
        """The latest one that holds these words, as of the last run."""
        self._requests = self._requests or self.owner.requests()
        return [request for request in self._requests if words in request["text"]][-1]

    def report(self, words):
        return self.owner.read(self.request(words)["note"])

    def events(self, title, calendar="personal"):
        found = (event for event in self.owner.feed(calendar) if event["SUMMARY"] == title)
        return sorted(found, key=lambda event: event.start)

    def starts(self, title):
        """In UTC, which in winter is an hour before the owner's time."""
        return [event.start.isoformat()[:16] for event in self.events(title)]

    def todos(self, words):
        return [line for line in self.owner.todos() if words in line]

    def pings(self, words):
        return [text for text in self.telegram.texts if words in text]

    @property
    def status(self):
        return self.owner.read("Assistant/Status.md")

    @property
    def memory(self):
        return self.owner.read("Assistant/Memory.md")


def _moment(cue):
    day, hour = cue.split()
    return datetime.combine(_MONDAY + timedelta(days=_DAYS.index(day)), time.fromisoformat(hour))
