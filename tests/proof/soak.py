"""Mixed requests to a running daemon, while everything around it goes wrong.

The seed fixes the requests, the troubles and their order. Where a kill lands depends on timing too.
"""

import argparse
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from tests.proof.disk import Disk, enter_namespace
from tests.proof.repeats import Repeats
from tests.proof.rows import EVENTS, MEMORY, OWNERS, REPORTS, TODO, tool
from tests.proof.tripwire import Tripwire
from tests.proof.world import ANSWERING, World, hush_servers
from tests.rig.model import call, fail, raw, say
from tests.rig.owner import eventually
from tests.rig.warm import warm_python

_WORDS = ("fence", "boiler", "piano", "roof", "Küche", "bicycle", "garden", "cellar", "Straße")
_PATIENCE = 300


@dataclass(frozen=True)
class Kind:
    weight: int
    words: str
    leaves: tuple[str, str] | None = None
    """A pattern of notes, and what they must hold exactly once."""
    script: object = None
    state: str = "done"


KINDS = (
    Kind(40, "todo: mend the {}", (TODO, "mend the {}")),
    Kind(12, "event: Visit {} on 5 June at 9", (EVENTS, "title: Visit {}")),
    Kind(8, "remind me in 20 minutes to air the {}", (EVENTS, "title: air the {}")),
    Kind(12, "remember: I own a {}", (MEMORY, "I own a {}")),
    Kind(6, "find: {}"),
    Kind(8, "Plan the {}", (TODO, "plan {}"), lambda x: tool("add_todo", title=f"plan {x}")),
    Kind(8, "What about the {}?", (REPORTS, "On {}."), lambda x: [say(f"On {x}." + " So." * 150)]),
    Kind(3, "Book the {}", None, lambda _: [call("ask_owner", question="When?")], "waiting"),
    Kind(3, "Why the {}?", None, lambda _: [fail(400, "never")], "failed"),
)


class Soak(World):
    def __init__(self, disk, python, tripwire, seed):
        super().__init__(disk.folder, python, tripwire, OWNERS)
        self.disk, self.random, self.tally = disk, random.Random(seed), Counter()
        self._asked, self._written, self._ticked = [], [], []
        self._daemon, self._offset, self._latest = None, timedelta(), timedelta()
        self._errors = self.enter_context((tripwire.folder / "stderr").open("w"))
        self.callback(self._kill)

    def play(self, count, batch):
        self.set_up()
        self._repeats = Repeats(self)
        self.owner.configure(budget={"per_day": 1000.0, "per_month": 10000.0})
        self.owner.write(MEMORY, "")
        self.slack.page_size = 100
        troubles = [self._sudden_kill, self._step_kills, self._outage, self._clock_jump]
        troubles += [self._full_disk] if self.disk.can_fill else []
        while len(self._asked) < count:
            for trouble in self.random.sample(troubles, len(troubles)):
                if size := min(batch, count - len(self._asked)):
                    self._revive()
                    trouble(size)
        self._calm_down()

    def _live(self, size, channels=OWNERS):
        """The owner asks and edits, without waiting for anything."""
        for _ in range(size):
            self._ask(self.random.choice(channels))
            if "inbox line" in channels:
                self._edit()
            time.sleep(self.random.uniform(0, 0.1))
            self._revive()

    def _ask(self, channel):
        [kind] = self.random.choices(KINDS, [kind.weight for kind in KINDS])
        thing = f"{self.random.choice(_WORDS)} n{len(self._asked):04}x"
        words = kind.words.format(thing)
        if kind.script:
            errors = [[], [fail(500, times=1)], [fail(429, times=1)], [raw("", times=1)]]
            self.model.on(words, *(first := self.random.choice(errors)), *kind.script(thing))
            self.tally["model errors"] += len(first)
        self._asked.append((kind, thing, channel, self.send(channel, words)))

    def _edit(self):
        """In place and with no lock, as a sync client writes."""
        path = self.random.choice([TODO, TODO, MEMORY])
        line = f"- [ ] my own line o{len(self._written):04}x"
        with (self.owner.vault / path).open("a") as file:
            file.write(f"{line}\n")
        self._written.append((path, line[6:]))
        if self.random.random() < 0.3:
            with (self.owner.vault / TODO).open("r+b", buffering=0) as file:
                if (start := (text := file.read()).rfind(b"- [ ] mend")) >= 0:
                    file.seek(start + 3)
                    file.write(b"x")
                    self._ticked.append(text[start + 6 :].split(b" ^")[0].decode())

    def _sudden_kill(self, size):
        self._live(size)
        time.sleep(self.random.uniform(0, 1))
        self._kill()

    def _step_kills(self, size):
        self.tripwire.arm(0.03, self.random.random())
        self._kill()
        self._live(size)
        self._catch_up()
        self.tripwire.disarm()
        self._kill()

    def _outage(self, size):
        self.tally["outages"] += 1
        self.telegram.refuse(502, "Bad Gateway", after=self.random.randrange(3))
        self.slack.refuse("chat.postMessage", "service_unavailable")
        self._repeats.hang_up_once(self.random.choice(ANSWERING))
        self._live(size // 2)
        servers = {"imap": self.imap, "mail": self.smtp, "model": self.model}
        with ExitStack() as mending:
            for name, server in self.random.sample(list(servers.items()), 2):
                self._repeats.drop(name, server.stop)
                mending.callback(server.start)
            self._live(size - size // 2)

    def _clock_jump(self, size):
        self.tally["clock jumps"] += 1
        self._live(size // 2)
        jump = timedelta(hours=self.random.choice([-30, -2, 2, 9, 30]))
        # Files keep the real time, and a line that seems over a week old is rightly asked about.
        self._set_clock(self._offset + (jump if abs(self._offset + jump).days < 6 else -jump))
        self._live(size - size // 2)
        self._catch_up()

    def _full_disk(self, size):
        """Once there is room again, the daemon must go on by itself."""
        self.tally["full disks"] += 1
        self._live(size - size // 2)
        with self.disk.full(self.random.choice([0, 1, 3, 10, 40])):
            if self.random.random() < 0.25:
                self._kill()
            self._live(size // 2, ANSWERING)
            time.sleep(1.5)
        self._catch_up()

    def _set_clock(self, offset):
        self._offset, self._latest = offset, max(offset, self._latest)
        self.tripwire.set_clock(offset)

    def _revive(self):
        """As the service manager would."""
        if self._daemon and (status := self._daemon.poll()) is not None:
            self.tally["kills" if status == -signal.SIGKILL else "refused starts"] += 1
            self._daemon = None
        command = [self.owner.python, "-m", "assistant", "run"]
        self._daemon = self._daemon or subprocess.Popen(
            command, env=self.owner.environment, stderr=self._errors
        )

    def _kill(self):
        if self._daemon:
            self._daemon.kill()
            self._daemon.wait()

    def _catch_up(self):
        with self.ledger() as ledger:

            def is_idle():
                self._revive()
                busy = ledger.requests.in_delivery() or ledger.requests.count_open().keys() & {
                    None,
                    "worker",
                }
                return not busy

            eventually(is_idle, _PATIENCE)

    def _calm_down(self):
        """Hours pass, so that reminders ring, the inbox is swept and held mail goes out."""
        self._kill()
        for _ in range(100):
            self._set_clock(self._latest + timedelta(minutes=61))
            before = self._progress()
            self.insist("run", "--once")
            with self.ledger() as ledger:
                waits = ledger.requests.awaiting("model") or ledger.messages.delayed()
            if not waits and self._progress() == before:
                return

    def _progress(self):
        return [record.state for record in self.records()], self.messages()

    def problems(self):
        status = self.owner.status()
        yield from self._of_requests(status["requests"])
        yield from self._of_edits()
        yield from self._repeats.problems()
        faults = (fault for fault in status["health"] if "Conflicted copy assistant" not in fault)
        yield from (f"a fault stays: {fault}" for fault in faults)
        yield from (f"in the log: {bug}" for bug in set(self.bugs()))
        if "Traceback" in (errors := Path(self._errors.name).read_text()):
            yield f"on the terminal: {errors[errors.index('Traceback') :][:2000]}"
        with self.ledger() as ledger:
            ledger.check()

    def _of_requests(self, requests):
        patterns = ["Assistant/Log/*.md", *(kind.leaves[0] for kind in KINDS if kind.leaves)]
        notes = {pattern: "".join(self.notes(pattern)) for pattern in patterns}
        messages = self.messages()
        with self.ledger() as ledger:
            rung = "\n".join(n.text for n in ledger.notices.since(0) if n.kind == "reminder")
        for kind, thing, channel, cited in self._asked:
            words = kind.words.format(thing)
            found = [request for request in requests if request["text"] == words]
            self.tally.update(request["state"] for request in found)
            if [request["state"] for request in found] != [kind.state]:
                yield f"“{words}” by {channel} ended as {found}"
                continue
            counts = {"the log": notes["Assistant/Log/*.md"].count(f"> {words}\n")}
            if kind.leaves:
                pattern, text = kind.leaves
                counts[pattern] = notes[pattern].count(text.format(thing))
            if words.startswith("remind"):
                counts["the reminders that rang"] = rung.count(thing)
            if channel in ANSWERING:
                counts["the answers"] = len(messages[channel, cited])
            yield from (f"“{words}” is {n} times in {x}" for x, n in counts.items() if n != 1)

    def _of_edits(self):
        for path, words in self._written:
            copies = "".join(self.notes(path.replace(".md", " (Conflicted copy*")))
            if (count := self.owner.read(path).count(words) or int(words in copies)) != 1:
                yield f"the owner's “{words}” is {count} times in {path}"
        todos = self.owner.read(TODO)
        yield from (f"“{x}” lost its tick" for x in self._ticked if f"- [x] {x}" not in todos)

    def summary(self):
        counts = {"requests": len(self._asked), **self.tally}
        counts |= {"edits": len(self._written) + len(self._ticked), **self._repeats.tally}
        return ", ".join(f"{count} {name}" for name, count in counts.items())


@contextmanager
def _copied_on_failure(disk):
    try:
        yield
    except AssertionError:
        kept = tempfile.mkdtemp(prefix="soak-")
        with suppress(shutil.Error):  # The bell is a FIFO.
            shutil.copytree(disk.folder, kept, dirs_exist_ok=True)
        print(f"The home and the vault are in {kept}.")
        raise


def main():
    parser = argparse.ArgumentParser("soak", description=__doc__)
    parser.add_argument("requests", type=int, nargs="?", default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--batch", type=int, default=10, help="requests to each trouble")
    options = parser.parse_args()
    enter_namespace()
    hush_servers()
    with (
        warm_python() as python,
        tempfile.TemporaryDirectory() as folder,
        Disk(Path(folder, "disk")) as disk,
        Soak(disk, python, Tripwire(Path(folder, "tripwire")), options.seed) as soak,
        _copied_on_failure(disk),
    ):
        if not disk.can_fill:
            print("No full disk: this machine permits no private mount namespace.")
        soak.play(options.requests, options.batch)
        problems = list(soak.problems())
        print(soak.summary(), *problems, sep="\n")
        assert not problems


if __name__ == "__main__":
    main()
