"""The words that end Status.md and say which home wrote it. Sync carries no hidden file."""

import os
import re

from assistant.config.home import Home
from assistant.domain.digest import digest

_WRITER = re.compile(r"^Last seen .* on ([\w.-]+ \(\w+\))\s*\Z", re.MULTILINE)


def name_of(home: Home) -> str:
    """The machine and the folder, since a copied home has the same ledger."""
    machine = re.sub(r"[^\w.-]", "-", os.uname().nodename) or "-"
    return f"{machine} ({digest(str(home.root.resolve()), 6)})"


def stamp(home: Home) -> str:
    return f"on {name_of(home)}"


def written_by(status: str) -> str | None:
    found = _WRITER.search(status)
    return found[1] if found else None
