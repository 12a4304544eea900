"""The [history] settings."""

import re
from typing import Annotated

from assistant.config.fields import Check, Section


def _remote(address: str) -> str:
    if not address.strip() or address.startswith("-"):
        raise ValueError('give what `git clone` takes, such as "git@example.org:me/behaviour.git"')
    if re.match(r"\w+://[^/@]*:[^/@]*@", address):
        raise ValueError("leave the password out; use an SSH key or a git credential helper")
    return address.strip()


def _branch(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*(?:[./]\w[\w-]*)*", name):
        raise ValueError('give the name of a branch, such as "main"')
    return name


class History(Section):
    enabled: bool = True
    """Keeps versions of instructions, skills and routines. It needs git."""
    remote: Annotated[str, Check(_remote)] | None = None
    """A private git repository to pull from and push to. Who can push to it steers the model."""
    branch: Annotated[str, Check(_branch)] = "main"
    """The remote's branch."""
    approve_pulls: bool = True
    """Whether changes from the remote wait for your approval."""
