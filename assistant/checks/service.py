"""An installed unit: whether the assistant would come back after a reboot."""

import getpass
from collections.abc import Iterator
from pathlib import Path

from assistant.checks.finding import Finding, fine, warning
from assistant.context import Context
from assistant.service.unit import ENABLE, LINGER, is_installed_for, unit_file

LINGERING_USERS = Path("/var/lib/systemd/linger")


def unit(context: Context) -> Iterator[Finding]:
    if not is_installed_for(context.home):
        return
    file = unit_file()
    if not (file.parent / "default.target.wants" / file.name).exists():
        yield warning("It is installed, but not enabled.", fix=f"Run `{ENABLE}`.")
    elif not (LINGERING_USERS / getpass.getuser()).exists():
        yield warning("It runs only while you are logged in.", fix=f"Run `{LINGER}`.")
    else:
        yield fine("It starts with the machine.")
