"""What a subject measures with. Whatever the lab starts runs until the lab closes."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

import psutil

from benchmarks import idling
from tests.rig.mail_servers import Dovecot, ImapServer, Pymap, SmtpServer
from tests.rig.owner import Owner

T = TypeVar("T")

PACKAGES = [
    Path(__file__).parent.parent / name
    for name in ("assistant", "calendars", "mail", "vault_templates")
]
_PROGRAMS = f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin"
IMAP_SERVER = Dovecot if shutil.which("dovecot", path=_PROGRAMS) else Pymap


class Lab:
    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._idlers: list[idling.Idle] = []

    def start(self, thing: AbstractContextManager[T]) -> T:
        return self._stack.enter_context(thing)

    def folder(self) -> Path:
        return Path(self.start(tempfile.TemporaryDirectory()))

    def owner(self) -> Owner:
        """Its daemon's line for each request would bury the figures. The log still has them."""
        return Owner(self.folder(), daemon_stderr=subprocess.DEVNULL).init()

    def mail_servers(self) -> tuple[ImapServer, SmtpServer]:
        return self.start(IMAP_SERVER()), self.start(SmtpServer())

    def idle_daemon(self, owner: Owner, after: Callable[[], object]) -> idling.Idle:
        """Starts the daemon now. `rest` fills in the result, once `after()` has come true."""
        self._idlers.append(idling.Idle(psutil.Process(self.start(owner.daemon()).pid), after))
        return self._idlers[-1]

    def rest(self) -> None:
        if self._idlers:
            print(f"Watching the idle daemons for {idling.MINUTES} minutes.", file=sys.stderr)
            idling.watch(self._idlers)


@contextmanager
def open_lab() -> Iterator[Lab]:
    # As after an install, or the first daemon would pay for it.
    subprocess.run([PACKAGES[0].parent / "scripts/compile"], check=True)
    with ExitStack() as stack:
        yield Lab(stack)
