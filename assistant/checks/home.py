"""The home: its settings, secrets and ledger, and whether a daemon runs in it."""

import difflib
import os
from collections.abc import Iterator

from dotenv.parser import Binding, parse_stream

from assistant.attention.status import health
from assistant.checks.finding import Finding, fine, warning
from assistant.config.secrets import secret_names
from assistant.context import Context
from assistant.service.unit import RESTART, STATUS, is_installed_for


def settings(context: Context) -> Iterator[Finding]:
    now = context.clock.now()
    yield fine(f"{context.home.config}. It is {now:%a %d %b %H:%M} in {context.settings.timezone}.")


def secrets(context: Context) -> Iterator[Finding]:
    known = secret_names(context.settings.models)
    names = [name for name in known if context.secrets.get(name)]
    yield fine(f"Set: {', '.join(names)}." if names else "None is set.")
    if context.home.secrets.exists():
        with context.home.secrets.open(encoding="utf-8-sig") as file:
            for entry in parse_stream(file):
                yield from _doubts(entry, known)


def _doubts(entry: Binding, known: tuple[str, ...]) -> Iterator[Finding]:
    """A line is named by its number alone: any part of it may be a secret."""
    text = entry.original.string
    number = entry.original.line + text.removesuffix(text.lstrip()).count("\n")
    line = f"Line {number} of secrets.env"
    if entry.error:
        yield warning(f"{line} cannot be read.", fix="Write NAME='value'.")
    elif entry.key and entry.key not in known:
        nearest = difflib.get_close_matches(entry.key.upper(), known, n=1)
        fix = f"Did you mean {nearest[0]}?" if nearest else f"Known: {', '.join(known)}."
        yield warning(f"{line} names no known secret.", fix=fix)
    elif entry.key and entry.value and (os.environ.get(entry.key) or entry.value) != entry.value:
        yield warning(f"{line} is overridden by the environment.", fix=f"Unset {entry.key}.")


def ledger(context: Context) -> Iterator[Finding]:
    context.ledger.check()
    yield fine("It is intact.")


def daemon(context: Context) -> Iterator[Finding]:
    if not context.home.has_daemon():
        fix = "Run `assistant run` or `assistant service install`."
        if is_installed_for(context.home):
            fix = f"See why with `{STATUS}`, and then run `{RESTART}`."
        yield warning("It is not running.", fix=fix)
        return
    yield fine("It is running.")
    for fault in health(context):
        yield Finding("warning", f"It reports: {fault}")
